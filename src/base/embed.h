/* Files of the source tree as strings in the program. The Makefile's EMBEDDED lists them. */
#pragma once

/* Defines `symbol` as the text of the file. */
#define EMBED(symbol, path)                                                                        \
	__asm__(".pushsection .rodata\n" #symbol ":\n.incbin \"" path "\"\n.byte 0\n.popsection"); \
	extern const char symbol[] __attribute__((visibility("hidden")))
