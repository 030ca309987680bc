#!/usr/bin/env bats
# bats file_tags=native
load ../lib

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	echo 'int old_reader(int n) { return n + 1; }' >old.c
	echo 'int new_reader(int n) { return n + 2; } int start_up(void) { return 3; }' >new.c
	echo 'int storage_probe(int n) { return n + 4; }' >storage.c
	echo 'struct request { struct request *next; int length; };
		int submit(struct request *pending, int flags) { return pending->length + flags; }' >>new.c
	fixture_kernel old --release 5.10.0 old.c
	fixture_kernel new --release 6.12.0 new.c
	fixture_kernel hostile --release '7.0.0$(id>planted)' old.c
	fixture_module storage.ko --name usb_storage --release 6.12.0 storage.c
	dbgidx add old new storage.ko
	dbgidx add --cache other.db old hostile
}

# completes SHELL, with rows of "what is typed|what Tab adds" on standard input.
completes() {
	local rows
	local -a typed
	rows=$(cat)
	mapfile -t typed < <(cut -d '|' -f 1 <<<"$rows")
	cd "$BATS_FILE_TMPDIR" || return
	PATH=${DBGIDX%/*}:$PATH run -0 "$BATS_TEST_DIRNAME/press_tab.py" "$1" \
		"$ROOT/scripts/completion/dbgidx.$1" "${typed[@]}"
	diff <(echo "${rows//|/}") - <<<"$output"
}

both_shells_complete() {
	completes "$1" <<-'END'
		dbgidx pro|be
		dbgidx probe --no-i|nlines
		dbgidx add --debugi|nfod
		dbgidx probe --format boot|config
		dbgidx probe -k 5|.10.0
		dbgidx probe --kernel=6|.12.0
		dbgidx probe -m usb|_storage
		dbgidx probe -k 5.10 -m usb|
		dbgidx probe old_|reader
		dbgidx probe -k 6.12 old_|
		dbgidx vars -k 6.12 'new_|reader'
		dbgidx probe -k 6.12 -m usb-storage st|orage_probe
		dbgidx probe -k 6.12 usb_storage:st|orage_probe
		dbgidx probe -m ./storage.ko st|orage_probe
		dbgidx probe --within new_|reader
		dbgidx probe new_reader%c|all
		dbgidx probe usb_storage:storage_probe%p|ath
		dbgidx callers -k 6.12 new_|reader
		dbgidx diff 5.10 6|.12.0
		dbgidx diff 5.10 6.12 new_|reader
		dbgidx add storage.k|o
		dbgidx trace --sy|stem
		dbgidx trace -k 6.12 new_|reader
		dbgidx trace new_reader -- sha512s|um
		dbgidx trace new_reader -- cat storage.k|o
		dbgidx sym --cache other.db -k 6|
		dbgidx sym --cache=other.db -k 5|.10.0
		dbgidx probe --cache absent.db old_|
	END
	[[ ! -e absent.db ]]
}

@test "bash completes commands, options, and the cache's kernels, modules and functions" {
	both_shells_complete bash
}

@test "zsh completes the same" {
	both_shells_complete zsh
}

@test "both complete types, and the variables, members and types inside a spec" {
	local shell end
	for shell in bash zsh; do
		# After a name that nothing can follow, bash closes the quote.
		[[ $shell == bash ]] && end=\' || end=''
		completes $shell <<-END
			dbgidx type req|uest
			dbgidx type -k 6.12 request.le|ngth
			dbgidx decode -f new.|c
			dbgidx probe 'submit pen|ding
			dbgidx probe 'submit pending fl|ags$end
			dbgidx probe 'submit n=pending->next->le|ngth$end
			dbgidx probe 'submit *((struct request *)pending)->ne|xt
			dbgidx probe 'submit ((struct req|uest$end
			dbgidx probe 'submit flags:err|no$end
			dbgidx probe 'submit \$par|ams$end
			dbgidx probe 'submit flags->x|
		END
	done
}

@test "a hostile release is never run: bash leaves it out, and zsh quotes it" {
	completes bash <<<'dbgidx probe --cache other.db -k 7|'
	completes zsh <<<'dbgidx probe --cache other.db -k 7|.0.0\$\(id\>planted\)'
	[[ ! -e planted ]]
}
