/* The order of a real kernel's sections, on which the search for its tables relies. */
SECTIONS
{
	. = base;
	.head.text : { _text = .; *(.head.text) }
	.text : ALIGN(256) { _stext = .; *(.text .text.*) }
	. = ALIGN(256);
	_etext = .;
	.rodata : {
		*(.rodata .rodata.*)
		. = ALIGN(8);
		__start___jump_table = .; *(__jump_table) __stop___jump_table = .;
		QUAD(0) QUAD(0)
		__start_static_call_sites = .; *(.static_call_sites) __stop_static_call_sites = .;
		QUAD(0) QUAD(0)
	}
	__ex_table : ALIGN(4) { __start___ex_table = .; *(__ex_table) __stop___ex_table = .; }
	.notes : { __start_notes = .; *(.note.gnu.build-id) __stop_notes = .; }
	.init.text : ALIGN(4096) { _sinittext = .; *(.init.text) _einittext = .; }
	.exit.text : { *(.exit.text) }
	.altinstructions : { __alt_instructions = .; *(.altinstructions) __alt_instructions_end = .; }
	.init.data : ALIGN(8) {
		__start_mcount_loc = .; *(__mcount_loc) __stop_mcount_loc = .;
		QUAD(0) QUAD(0) QUAD(0)
		__start_kprobe_blacklist = .; *(_kprobe_blacklist) __stop_kprobe_blacklist = .;
		*(.init.data)
	}
	.data : ALIGN(8) { _sdata = .; *(.data .data.*) }
	__bug_table : ALIGN(4) { __start___bug_table = .; *(__bug_table) __stop___bug_table = .; }
	_edata = .;
	.bss : { __bss_start = .; *(.bss .bss.* COMMON) _end = .; }
	.data..percpu 0 : { *(.percpu) }
	/DISCARD/ : { *(.note.GNU-stack .note.gnu.property .eh_frame) }
}
