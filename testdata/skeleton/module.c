/* What makes a fixture a module. Built without debug info, so it adds no unit and no function. */
#define IN_SECTION(name) __attribute__((section(name), used, aligned(1)))

static const char modinfo_name[] IN_SECTION(".modinfo") = "name=" NAME;
static const char modinfo_vermagic[] IN_SECTION(".modinfo") = "vermagic=" RELEASE
							      " SMP mod_unload ";

struct {
	long state;
	void *list[2];
	char name[56];
} __this_module IN_SECTION(".gnu.linkonce.this_module") = { .name = NAME };
