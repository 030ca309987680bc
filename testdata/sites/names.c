/* Names that are hard to turn into events. */
#include "sites.h"

#define FUNCTION(name, result)           \
	int name(int x)                  \
	{                                \
		return work(x) + result; \
	}

FUNCTION(a_name_of_sixty_three_characters_that_just_fits_into_an_event_x, 40)
FUNCTION(a_name_of_sixty_five_characters_that_is_too_long_for_an_event_one, 41)
FUNCTION(a_name_of_sixty_five_characters_that_is_too_long_for_an_event_two, 42)
FUNCTION(type_show_1, 43)
