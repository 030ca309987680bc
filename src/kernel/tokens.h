/* Parses the numbers and names in a definition exactly as the kernel's own helpers do. */
#pragma once

#include "base/macros.h"

/* kstrtoull: all of `text`. Base 0 takes 0x and a leading 0 as C does. */
bool kernel_parse_unsigned(const char *text, unsigned base, uint64_t *value);
/* kstrtoll, in base 0. */
bool kernel_parse_signed(const char *text, int64_t *value);
/* simple_strtoull: the digits that `*text` starts with, which it moves past. Overflow wraps. */
uint64_t kernel_scan_unsigned(const char **text, unsigned base);

/* traceprobe_split_symbol_offset: cuts +OFF or -OFF from `text`. False if OFF is not a number. */
bool kernel_split_offset(char *text, int64_t *offset);

/* is_good_name: a C identifier. */
bool kernel_is_name(const char *text);
/* is_good_system_name: one that may hold '-'. */
bool kernel_is_group_name(const char *text);
