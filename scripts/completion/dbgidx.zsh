#compdef dbgidx
# Completion of dbgidx for zsh. Commands and options come from --help, and names from the cache.

# Sets $reply to the values that the line gives one of these options, each after the first option.
_dbgidx_given() {
	local option value
	reply=()
	for option; do
		for value in ${(0)opt_args[$option]}; do
			reply+=($1 ${${(Q)value}/#\~/$HOME})
		done
	done
}

# Sets $names to the lines that dbgidx prints, asked about the cache that the line names.
_dbgidx_ask() {
	local -a reply
	_dbgidx_given --cache
	names=(${(f)"$($program "$@" $reply 2>/dev/null)"})
}

_dbgidx_kernels() {
	local -a names expl
	[[ $PREFIX != */* ]] || { _files; return }
	_dbgidx_ask list --names
	_wanted kernels expl kernel compadd -- $names running
}

_dbgidx_modules() {
	local -a names expl reply
	[[ $PREFIX != */* ]] || { _files; return }
	_dbgidx_given -k --kernel
	_dbgidx_ask list --names --modules $reply
	_wanted modules expl module compadd -- $names vmlinux
}

# The same, of the kernels and modules that the line chooses, or else of all.
_dbgidx_query() {
	local -a reply selection
	_dbgidx_given -m --module
	selection=($reply)
	_dbgidx_given -k --kernel
	(($#reply)) || [[ $selection == *[/.]* ]] || reply=(--all-kernels)
	_dbgidx_ask "$@" $selection $reply
}

_dbgidx_types() {
	local -a names expl
	_dbgidx_query type --names "$PREFIX*"
	compset -P '*:'
	_wanted types expl type compadd -- $names
}

# The last name of a quoted spec. More may follow it, so the quote stays open.
_dbgidx_argument() {
	local -a names expl
	_dbgidx_query vars --complete "$PREFIX"
	compset -P '*[^A-Za-z0-9_$]'
	_wanted names expl name compadd -S '' -- ${names:#*(->|.)}
}

_dbgidx_functions() {
	local -a names expl
	[[ $PREFIX != *' '* ]] || { _dbgidx_argument; return }
	if compset -P '*%'; then
		_wanted points expl point compadd -- return call latency path
		return
	fi
	_dbgidx_query funcs "$PREFIX*"
	compset -P '*:'
	_wanted functions expl function compadd -- ${names:#\#*}
}

_dbgidx() {
	local program=${${(Q)words[1]}/#\~/$HOME} row flag text curcontext=$curcontext
	local -a specs subcommands match mbegin mend state line
	local -A opt_args
	local -A completer=(
		K _dbgidx_kernels KERNEL _dbgidx_kernels MODULE _dbgidx_modules
		FUNC _dbgidx_functions SPEC _dbgidx_functions GLOB _dbgidx_functions
		LINES _dbgidx_functions FILE _files SPECS _files DIR '_files -/'
		FORMAT '(kprobe json script bootconfig matrix bpftrace c)'
	)

	if ((CURRENT == 2)); then
		subcommands=(${(f)"$($program --help | sed -nE 's/^  ([a-z]+) +/\1:/p')"})
		_describe command subcommands
		return
	fi
	shift words
	((CURRENT--))
	local dashes=$words[(i)--]
	if [[ $words[1] == trace ]] && ((dashes < CURRENT)); then
		shift $dashes words
		((CURRENT -= dashes))
		_normal
		return
	fi

	for row in ${(f)"$(ARGP_HELP_FMT=rmargin=200 $program $words[1] --help 2>/dev/null)"}; do
		[[ $row =~ '^  ((-[A-Za-z]), |    )(-., )?(--[a-z-]+)(\[?=([A-Z]+)\]?)?( +(.*))?' ]] ||
			continue
		text=${match[8]//[][:]/}
		if [[ $match[6] ]]; then
			for flag in ${match[2]:+$match[2]+} $match[4]=; do
				specs+=("*${flag}[$text]:${(L)match[6]}:${completer[$match[6]]:- }")
			done
		else
			specs+=(${^${=:-$match[2] $match[4]}}"[$text]")
		fi
	done

	case $words[1] in
	add | check | decode | id | verify) specs+=('*:file:_files') ;;
	list | rm) specs+=('*:kernel:_dbgidx_kernels') ;;
	export) specs+=('1:file:_files' '*:kernel:_dbgidx_kernels') ;;
	diff) specs+=({1,2}':kernel:_dbgidx_kernels' '*:spec:_dbgidx_functions') ;;
	type) specs+=('*:type:_dbgidx_types') ;;
	*) specs+=('*:function:_dbgidx_functions') ;;
	esac
	_arguments -0 -s -S : $specs
}

_dbgidx "$@"
