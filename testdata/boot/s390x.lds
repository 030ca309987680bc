/* s390x has its data before the init text, and the replacements of alternatives after their table. */
SECTIONS
{
	. = base;
	.text : { _stext = .; _text = .; *(.head.text) *(.text .text.*) . = ALIGN(256); _etext = .; } = 0x0700
	.rodata : { *(.rodata .rodata.*) }
	.notes : { __start_notes = .; *(.note.gnu.build-id) __stop_notes = .; }
	.data..ro_after_init : ALIGN(8) {
		__start_ro_after_init = .;
		QUAD(0)
		__start___jump_table = .; *(__jump_table) __stop___jump_table = .;
	}
	__ex_table : { __start___ex_table = .; *(__ex_table) __stop___ex_table = .; }
	.data : ALIGN(8) { QUAD(0) QUAD(0) QUAD(0) QUAD(0) *(.data .data.*) }
	__bug_table : ALIGN(4) { __start___bug_table = .; *(__bug_table) __stop___bug_table = .; }
	.init.text : ALIGN(4096) { _sinittext = .; *(.init.text) _einittext = .; }
	.exit.text : { *(.exit.text) }
	.altinstructions : ALIGN(8) { __alt_instructions = .; *(.altinstructions) __alt_instructions_end = .; }
	.altinstr_replacement : { *(.altinstr_replacement) }
	.init.data : ALIGN(8) {
		__start_mcount_loc = .; *(__mcount_loc) __stop_mcount_loc = .;
		QUAD(0) QUAD(0) QUAD(0)
		QUAD(key) /* as __start_syscalls_metadata, pointers to data precede the blacklist */
		__start_kprobe_blacklist = .; *(_kprobe_blacklist) __stop_kprobe_blacklist = .;
		*(.init.data)
	}
	.bss : ALIGN(4096) { __bss_start = .; *(.bss .bss.* COMMON) . += 4096; _end = .; }
	/DISCARD/ : { *(.note.GNU-stack .eh_frame) }
}
