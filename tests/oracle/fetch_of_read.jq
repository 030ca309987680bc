# From `probe --json`, the arguments whose `read` and `fetch` disagree. It spells each read in the
# fetch syntax of a kernel that has every feature, as docs/json.md describes the keys.
def signed: if . < 0 then "\(.)" else "+\(.)" end;
def access(inner): (.offset | signed) as $text
	| "\($text[:1])\(if .user then "u" else "" end)\($text[1:])(\(inner))";

def fetch:
	. as $read
	| (.loads + if .memory then [{offset, user: (.user and (.format != "ustring" or .count))}]
		else [] end) as $steps
	| if .base == "symbol" then
		(.symbol_offset + $steps[0].offset) as $offset
		| ["@\(.symbol)\(if $offset == 0 then "" else $offset | signed end)", $steps[1:]]
	elif .base == "register" then ["%\(.register)", $steps]
	else ["$", $steps] end
	| reduce .[1][] as $step (.[0]; . as $inner | $step | access($inner));

def type:
	(if .bit_size then "b\(.bit_size)@\(.bit_offset)/\(.size * 8)"
	elif .format == "hex" then "x\(.size * 8)"
	elif .format | test("signed$") then "\(.format[:1])\(.size * 8)"
	else {dentry: "%pd", file: "%pD"}[.format] // .format end)
	+ if .count then "[\(.count)]" else "" end;

.kernels[].probes[].sites[].args[]
| select(.fetch and .read.base != "raw" and .read.format != "untyped")
| select(.type != (.read | type) or
	(.read.base != "constant" and (.fetch | sub("\\$(retval|arg\\d)"; "$")) != (.read | fetch)))
