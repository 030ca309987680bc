/* Lays a fixture out as a kernel is: the same section names, between the same symbols. */
SECTIONS
{
	. = DEFINED(fixture_base) ? fixture_base : 0xffffffff81000000;
	.text : {
		_text = .;
		_stext = .;
		QUAD(0) QUAD(0)
		*(.head.text)
		*(.text.unlikely .text.unlikely.*)
		*(.text .text.*)
		. = ALIGN(16);
		__noinstr_text_start = .; *(.noinstr.text) __noinstr_text_end = .;
		__kprobes_text_start = .; *(.kprobes.text) __kprobes_text_end = .;
		__entry_text_start = .; *(.entry.text) __entry_text_end = .;
		__irqentry_text_start = .; *(.irqentry.text) __irqentry_text_end = .;
		. += 16;
		_etext = .;
	}
	. = ALIGN(64);
	.rodata : {
		*(.rodata .rodata.*)
		. = ALIGN(8);
		__start___jump_table = .; *(__jump_table) __stop___jump_table = .;
		__start_static_call_sites = .; *(.static_call_sites) __stop_static_call_sites = .;
	}
	__ex_table : ALIGN(4) { __start___ex_table = .; *(__ex_table) __stop___ex_table = .; }
	.notes : { *(.note.gnu.build-id) }
	.data : { *(.data .data.[!.]*) }
	__bug_table : ALIGN(4) { __start___bug_table = .; *(__bug_table) __stop___bug_table = .; }
	.data..percpu : { __per_cpu_start = .; *(.data..percpu) __per_cpu_end = .; }
	. = ALIGN(64);
	.init.text : { __init_begin = .; _sinittext = .; *(.init.text) QUAD(0) _einittext = .; }
	.init.data : ALIGN(8) {
		__start_mcount_loc = .;
		*(__mcount_loc) *(__patchable_function_entries)
		__stop_mcount_loc = .;
		__start_kprobe_blacklist = .; *(_kprobe_blacklist) __stop_kprobe_blacklist = .;
		*(.init.data)
	}
	.altinstructions : {
		__alt_instructions = .; *(.altinstructions) __alt_instructions_end = .;
	}
	.altinstr_replacement : { *(.altinstr_replacement) }
	.exit.text : { *(.exit.text) }
	.eh_frame : { *(.eh_frame) }
	.bss : { __init_end = .; *(.bss .bss.* COMMON) _end = .; }
	/DISCARD/ : { *(.note.GNU-stack .note.gnu.property .discard .discard.*) }
}
