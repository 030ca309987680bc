/* Thin LTO inlines `api` into lto_user.c, and so renames the static function that it calls. */
#include "sites.h"

static noinline int hidden_helper(int x)
{
	return work(x) * 3 + work(x + 1);
}

int api(int x)
{
	return hidden_helper(x) + 1;
}
