# shellcheck shell=bash
# Completion of dbgidx for bash. Commands and options come from --help, and names from the cache.

# Sets $words: the line up to the cursor, unquoted, and rejoined where bash split it at : and =.
_dbgidx_split() {
	local word glued='' i
	for ((i = 0; i <= COMP_CWORD; i++)); do
		word=${COMP_WORDS[i]//[\'\"]/}
		[[ $word != \~/* ]] || word=$HOME${word#\~}
		if [[ $word == [:=] || ($glued && $word) ]]; then
			words[-1]+=$word
		else
			words+=("$word")
		fi
		[[ $word == [:=] ]] && glued=yes || glued=''
	done
}

# Reads candidates, and offers those that start with $current. A cache may come from anywhere, so
# a name with shell metacharacters is left out.
_dbgidx_offer() {
	local kept=''
	[[ ${COMP_WORDS[COMP_CWORD]} == [\'\"]* || $COMP_WORDBREAKS != *:* ]] ||
		kept=${current%"${current##*:}"}
	mapfile -t COMPREPLY < <(start=$current kept=$kept awk '
		/^[A-Za-z0-9_.+~:=%-]+$/ && substr($0, 1, length(ENVIRON["start"])) == ENVIRON["start"] &&
		!seen[$0]++ { print substr($0, length(ENVIRON["kept"]) + 1) }')
}

_dbgidx_files() {
	compopt -o filenames 2>/dev/null
	mapfile -t COMPREPLY < <(compgen "$1" -- "$current")
}

_dbgidx_ask() { "${words[0]}" "$@" "${cache[@]}" 2>/dev/null; }

# The same, of the kernels and modules that the line chooses, or else of all.
_dbgidx_query() {
	((${#kernels[@]})) || [[ ${modules[*]} == *[/.]* ]] || kernels=(--all-kernels)
	_dbgidx_ask "$@" "${kernels[@]}" "${modules[@]}"
}

# _dbgidx_names COMMAND...: what it lists for the glob, each after the word's MOD:.
_dbgidx_names() {
	_dbgidx_query "$@" "$current*" |
		module=${current%"${current#*:}"} awk '{ print ENVIRON["module"] $0 }'
}

# The last name of a quoted spec. Readline replaces all that follows the quote, but for the list of
# choices the names are enough.
_dbgidx_argument() {
	local lead=${current%"${current##*[^A-Za-z0-9_$]}"}
	[[ ${COMP_WORDS[COMP_CWORD]} == [\'\"]* ]] || return
	((${COMP_TYPE:-9} != 63)) || lead=''
	mapfile -t COMPREPLY < <(_dbgidx_query vars --complete "$current" |
		lead=$lead awk '/^\$?[A-Za-z0-9_]+(->|\.)?$/ { print ENVIRON["lead"] $0 }')
}

# _dbgidx_value KIND: as --help names an option's value.
_dbgidx_value() {
	case $1:$current in
	K:*/* | KERNEL:*/* | MODULE:*/* | FILE:* | SPECS:*) _dbgidx_files -f ;;
	DIR:*) _dbgidx_files -d ;;
	K:* | KERNEL:*) _dbgidx_offer < <(_dbgidx_ask list --names && echo running) ;;
	MODULE:*) _dbgidx_offer < <(_dbgidx_ask list --names --modules "${kernels[@]}" && echo vmlinux) ;;
	FORMAT:*) _dbgidx_offer < <(printf '%s\n' kprobe json script bootconfig matrix bpftrace c) ;;
	FUNC:*' '* | SPEC:*' '*) _dbgidx_argument ;;
	FUNC:*%* | SPEC:*%*) _dbgidx_offer < <(printf '%s\n' "${current%\%*}"%{return,call,latency,path}) ;;
	FUNC:* | SPEC:* | GLOB:* | LINES:*) _dbgidx_offer < <(_dbgidx_names funcs) ;;
	TYPE:*) _dbgidx_offer < <(_dbgidx_names type --names) ;;
	esac
}

_dbgidx() {
	local -a words=() cache=() kernels=() modules=() operands=()
	local -A value_of=()
	local current word option='' short long value
	COMPREPLY=()
	_dbgidx_split
	current=${words[-1]}
	if ((${#words[@]} == 2)); then
		_dbgidx_offer < <(_dbgidx_ask --help | awk '/^  [a-z]/ { print $1 }' &&
			printf '%s\n' --help --version)
		return
	fi

	if [[ ${words[1]} == trace && " ${words[*]:2:${#words[@]}-3} " == *' -- '* ]]; then
		if [[ ${words[-2]} == -- ]]; then _dbgidx_files -c; else _dbgidx_files -f; fi
		return
	fi

	while IFS=: read -r short long value; do
		value_of[$long]=$value
		[[ ! $short ]] || value_of[$short]=$value
	done < <(_dbgidx_ask "${words[1]}" --help |
		sed -nE 's/^  ((-.), |    )(-., )?(--[a-z-]+)(\[?=([A-Z]+))?.*/\2:\4:\6/p')

	for word in "${words[@]:2:${#words[@]}-3}"; do
		if [[ ! $option && $word == --*=* ]]; then
			option=${word%%=*} word=${word#*=}
		fi
		case $option in
		--cache) cache=(--cache "${word/#\~/$HOME}") ;;
		-k | --kernel) kernels+=(-k "$word") ;;
		-m | --module) modules+=(-m "$word") ;;
		'') [[ $word == -* ]] || operands+=("$word") ;;
		esac
		[[ ! $option && $word == -* && ${value_of[$word]-} ]] && option=$word || option=''
	done
	if [[ ! $option && $current == --*=* ]]; then
		option=${current%%=*} current=${current#*=}
	fi

	if [[ $option ]]; then
		_dbgidx_value "${value_of[$option]-}"
	elif [[ $current == -* ]]; then
		_dbgidx_offer < <(printf '%s\n' "${!value_of[@]}")
	else
		case ${words[1]}:${#operands[@]} in
		add:* | check:* | decode:* | id:* | verify:* | export:0) _dbgidx_value FILE ;;
		list:* | rm:* | export:* | diff:[01]) _dbgidx_value KERNEL ;;
		type:*) _dbgidx_value TYPE ;;
		*) _dbgidx_value FUNC ;;
		esac
	fi
}

complete -F _dbgidx dbgidx
