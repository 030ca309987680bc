/* What the fixtures in this folder share. */
#define noinline __attribute__((noinline))
#define always_inline inline __attribute__((always_inline))
#define weak __attribute__((weak))
#define alias(name) __attribute__((alias(#name)))
#define in_section(name) __attribute__((section(name)))

/* Never defined, so no call to them can be optimised away. */
int work(int);
void complain(int) __attribute__((cold));
