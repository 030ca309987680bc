#include "kernel/fetch_source.h"

#include <ctype.h>

#include "base/str.h"
#include "kernel/tokens.h"
#include "query/sections.h"

enum {
	MAX_STACK_SLOT = 2048, /* PARAM_MAX_STACK, for a stack of 16 KB */
	MAX_NESTING = 8,       /* TRACEPROBE_MAX_NESTED_LEVEL */
};

#define THIS_CPU_READ "this_cpu_read("
#define THIS_CPU_PTR "this_cpu_ptr("

static enum refusal bad(struct fetch_parser *parser, const char *message)
{
	return refuse(parser->why, REFUSED_BAD_ARGUMENT, message);
}

static enum refusal end_with(struct fetch_parser *parser, enum fetch_op op)
{
	parser->last = op;
	return ACCEPTED;
}

/* tparg_is_function_entry and tparg_is_function_return */
static enum refusal reach_parameter(struct fetch_parser *parser)
{
	if (parser->context.kind == PROBE_KRETPROBE) {
		NEED_FEATURE(parser, entry_args_on_return, "parameters in return probes");
		return end_with(parser, FETCH_OP_EDATA);
	}
	if (!parser->context.is_entry)
		return bad(parser, "parameters can only be read at a function's entry");
	return end_with(parser, FETCH_OP_REG);
}

/* Cuts NAME->MEMBERS in two, as split_next_field does. */
static enum refusal split_members(struct fetch_parser *parser, char *text, char **members)
{
	char *end = strpbrk(text, ".-");

	*members = NULL;
	if (!end)
		return ACCEPTED;
	if (!starts_with(end, "->"))
		return bad(parser, "only -> may follow a parameter, $retval or $current");
	*end = '\0';
	*members = end + 2;
	return ACCEPTED;
}

static enum refusal follow_members(struct fetch_parser *parser, const struct btf_function *function,
                                   type_id type, char *members)
{
	/* Without DWARF the type is unknown, so assume the step that suits every type. */
	if (function->presence == BTF_UNKNOWN)
		return end_with(parser, FETCH_OP_DEREF);

	parser->value = (struct btf_value){ .image = function->image, .type = type };
	if (!members)
		return ACCEPTED;
	UNLESS_REFUSED(btf_follow_members(&parser->value, members, &parser->steps, parser->why));
	return end_with(parser, FETCH_OP_DEREF);
}

/* parse_btf_arg */
static enum refusal parse_parameter(struct fetch_parser *parser, char *text)
{
	char *members;

	NEED_FEATURE(parser, btf_arguments, "arguments by name (BTF)");
	UNLESS_REFUSED(reach_parameter(parser));
	UNLESS_REFUSED(split_members(parser, text, &members));

	struct btf_function function =
		btf_find_function(parser->context.kernel, parser->context.symbol);
	if (function.presence == BTF_ABSENT)
		return bad(parser, "BTF does not describe a function of this name");
	if (function.presence == BTF_UNKNOWN)
		return follow_members(parser, &function, VOID_TYPE, members);
	for (size_t i = 0; i < function.parameter_count; i++)
		if (streq(function.parameters[i].name, text))
			return follow_members(parser, &function, function.parameters[i].type,
			                      members);
	return bad(parser, "the function has no parameter of that name");
}

static enum refusal parse_result(struct fetch_parser *parser, char *text)
{
	char *members;

	UNLESS_REFUSED(split_members(parser, text, &members));
	if (!streq(text, "$retval"))
		return bad(parser, "there is no such $ variable");
	if (parser->context.kind != PROBE_KRETPROBE)
		return bad(parser, "$retval needs a return probe");
	if (members)
		NEED_FEATURE(parser, btf_arguments, "members by name (BTF)");

	struct btf_function function =
		btf_find_function(parser->context.kernel, parser->context.symbol);
	parser->last = FETCH_OP_REG;
	if (function.presence == BTF_ABSENT)
		return members ? bad(parser, "BTF does not describe a function of this name")
		               : ACCEPTED;
	if (function.presence == BTF_UNKNOWN && !members)
		return ACCEPTED;
	if (function.presence == BTF_PRESENT && function.result == VOID_TYPE)
		return bad(parser, "the function returns nothing");
	return follow_members(parser, &function, function.result, members);
}

/* parse_btf_casttype, then the members. `anchor` is the MEMBER of (STRUCT,MEMBER), or NULL. */
static enum refusal follow_struct(struct fetch_parser *parser, const char *name, char *anchor,
                                  char *members)
{
	enum btf_presence presence = btf_find_struct(parser->context.kernel, name, &parser->value);

	if (presence == BTF_ABSENT)
		return bad(parser, "BTF has no struct of that name");
	parser->steps++;
	if (presence == BTF_PRESENT && anchor)
		UNLESS_REFUSED(btf_check_container(parser->value, anchor, parser->why));
	if (presence == BTF_PRESENT)
		UNLESS_REFUSED(
			btf_enter_members(&parser->value, members, &parser->steps, parser->why));
	return end_with(parser, FETCH_OP_DEREF);
}

/* parse_probe_var_current */
static enum refusal parse_current(struct fetch_parser *parser, char *text)
{
	char *members;

	UNLESS_REFUSED(split_members(parser, text, &members));
	if (!streq(text, "$current"))
		return bad(parser, "there is no such $ variable");
	NEED_FEATURE(parser, current, "$current");
	if (!members)
		return end_with(parser, FETCH_OP_STACKP);
	NEED_FEATURE(parser, btf_arguments, "members by name (BTF)");
	return follow_struct(parser, "task_struct", NULL, members);
}

static bool is_slot_number(const char *text, uint64_t least)
{
	uint64_t number;

	return kernel_parse_unsigned(text, 10, &number) && number >= least &&
	       number <= MAX_STACK_SLOT;
}

/* parse_probe_vars */
static enum refusal parse_variable(struct fetch_parser *parser, char *text)
{
	if (starts_with(text, "$retval"))
		return parse_result(parser, text);
	if (starts_with(text, "$current"))
		return parse_current(parser, text);
	if (streq(text, "$stack"))
		return end_with(parser, FETCH_OP_STACKP);
	if (starts_with(text, "$stack")) {
		const char *slot = text + strlen("$stack");
		if (*slot == '+' || !is_slot_number(slot, 0))
			return bad(parser, "$stack takes a number up to 2048");
		return end_with(parser, FETCH_OP_REG);
	}
	if (streq(text, "$comm") || streq(text, "$COMM")) {
		NEED_FEATURE(parser, comm, "$comm");
		return end_with(parser, FETCH_OP_DATA);
	}
	if (!starts_with(text, "$arg"))
		return bad(parser, "there is no such $ variable");
	NEED_FEATURE(parser, positional_args, "$argN");
	if (!is_slot_number(text + strlen("$arg"), 1))
		return bad(parser, "$arg takes a number from 1 to 2048");
	return reach_parameter(parser);
}

/* is_core_symbol: without CONFIG_KALLSYMS_ALL, a module keeps only the symbols of its code. */
static bool is_dropped_data(const struct kernel *kernel, const struct symbol_hit *hit)
{
	if (kernel->features.data_in_kallsyms || !is_module(hit->image))
		return false;

	const struct section *section = section_at(hit->image, hit->symbol.place);
	return section && !section->is_code;
}

/* kallsyms_lookup_name, which takes the first of several. Without the vmlinux, any may exist. */
static bool look_up_symbol(struct fetch_parser *parser, const char *name)
{
	struct target *target = parser->context.kernel->target;
	symbol_hit_vec hits = target_symbols(target, NULL, MATCH_EXACT, name);

	parser->parsed->reads_symbol = true;
	vec_for_each(hit, &hits) {
		if (hit->symbol.in_kallsyms && !is_dropped_data(parser->context.kernel, hit)) {
			parser->parsed->symbol_image = hit->image;
			return true;
		}
	}
	return !target_kernel(target);
}

/* After the @. traceprobe_update_arg resolves the symbol. */
static enum refusal parse_memory(struct fetch_parser *parser, char *text)
{
	uint64_t address;
	int64_t offset;

	if (*text == '+')
		return bad(parser, "@+OFFSET is for uprobes");
	if (isdigit((unsigned char)*text)) {
		if (!kernel_parse_unsigned(text, 0, &address))
			return bad(parser, "the address after @ is not a number");
	} else {
		if (!kernel_split_offset(text, &offset))
			return bad(parser, "the offset after @SYMBOL is not a number");
		/* register_trace_kprobe ignores this error for a probe on an address. */
		if (!look_up_symbol(parser, text) && parser->context.symbol)
			return refuse(parser->why, REFUSED_UNKNOWN_SYMBOL,
			              "kallsyms lacks the symbol after @");
		parser->steps++;
	}
	parser->steps++;
	return end_with(parser, FETCH_OP_DEREF);
}

/* parse_probe_arg_nested: what a load, a cast or this_cpu_* applies to. */
static enum refusal parse_operand(struct fetch_parser *parser, char *text)
{
	if (++parser->depth > MAX_NESTING && parser->context.kernel->features.limits_nesting)
		return refuse(
			parser->why, REFUSED_TOO_LONG,
			"it is too deep for this kernel, which nests at most 8 loads and casts");
	return parse_fetch_source(parser, text);
}

/* An operand that is used as an address. The result has no type. */
static enum refusal parse_address(struct fetch_parser *parser, char *text)
{
	UNLESS_REFUSED(parse_operand(parser, text));
	if (parser->last == FETCH_OP_DATA)
		return bad(parser, "$comm and strings cannot be loaded from");
	parser->value.image = NULL;
	return ACCEPTED;
}

/* +[u]OFFSET(FETCH). The kernel ignores what follows the last parenthesis. */
static enum refusal parse_load(struct fetch_parser *parser, char *text)
{
	bool is_user = text[1] == 'u';
	int64_t offset;

	if (is_user) {
		NEED_FEATURE(parser, user_memory, "loads from user memory");
		text[1] = text[0];
		text++;
	}

	char *open = strchr(text, '(');
	char *close = open ? strrchr(open, ')') : NULL;
	if (!close)
		return bad(parser, "a load is written +OFFSET(FETCH)");
	*open = *close = '\0';
	if (!kernel_parse_signed(text + (*text == '+'), &offset))
		return bad(parser, "the offset of a load is not a number");
	UNLESS_REFUSED(parse_address(parser, open + 1));
	parser->steps++;
	return end_with(parser, is_user ? FETCH_OP_UDEREF : FETCH_OP_DEREF);
}

static bool is_this_cpu(const char *text)
{
	return starts_with(text, THIS_CPU_READ) || starts_with(text, THIS_CPU_PTR);
}

/* Here too the kernel ignores what follows the last parenthesis. */
static enum refusal parse_this_cpu(struct fetch_parser *parser, char *text)
{
	bool is_read = starts_with(text, THIS_CPU_READ);
	char *operand = text + strlen(is_read ? THIS_CPU_READ : THIS_CPU_PTR);
	char *close = strrchr(operand, ')');

	NEED_FEATURE(parser, this_cpu, "this_cpu_read and this_cpu_ptr");
	if (!close)
		return bad(parser, "this_cpu_read and this_cpu_ptr need a closing parenthesis");
	*close = '\0';
	/* Of @SYM it takes the address, in the step that would have loaded from it. */
	parser->steps += (*operand != '@') + is_read;
	UNLESS_REFUSED(parse_address(parser, operand));
	return end_with(parser, is_read ? FETCH_OP_DEREF : FETCH_OP_STACKP);
}

/* find_matched_close_paren, for the first parenthesis in `text`: what follows its pair, or NULL. */
static char *after_parentheses(char *text)
{
	unsigned open = 0;

	for (text = strchrnul(text, '('); *text; text++) {
		open += *text == '(';
		if (*text == ')' && !--open)
			return text + 1;
	}
	return NULL;
}

/* Splits what follows a cast into OPERAND->MEMBERS, as handle_typecast does. */
static enum refusal split_cast_operand(struct fetch_parser *parser, char **operand, char **members)
{
	char *text = *operand;
	bool is_nested = *text == '(' || *text == '+' || *text == '-' || is_this_cpu(text);
	char *arrow = is_nested ? after_parentheses(text) : strchr(text, '-');
	const char *sign = *text == '@' ? strpbrk(text, "+-") : NULL;

	if (sign && isdigit((unsigned char)sign[1]))
		return bad(parser, "after a cast, @SYMBOL+OFFSET needs parentheses");
	if (!arrow || !starts_with(arrow, "->"))
		return bad(parser, "a cast is written (STRUCT[,MEMBER])FETCH->MEMBER");
	*arrow = '\0';
	*members = arrow + 2;
	if (*text == '(') {
		arrow[-1] = '\0';
		++*operand;
	}
	return ACCEPTED;
}

/* (STRUCT[,MEMBER])OPERAND->MEMBERS. The kernel lets any operand stand for the pointer. */
static enum refusal parse_cast(struct fetch_parser *parser, char *text)
{
	char *operand = text + 1;
	char *anchor = strsep(&operand, ")");
	const char *name = strsep(&anchor, ",");
	char *members;

	if (!operand)
		return bad(parser, "a cast needs a closing parenthesis");
	UNLESS_REFUSED(split_cast_operand(parser, &operand, &members));
	NEED_FEATURE(parser, typecasts, "casts");
	if (!parser->context.is_entry && parser->context.kind != PROBE_KRETPROBE)
		return bad(parser, "a cast can only be used at a function's entry or return");
	UNLESS_REFUSED(parse_operand(parser, operand));
	return follow_struct(parser, name, anchor, members);
}

/* After the backslash: __parse_imm_string and str_to_immediate. */
static enum refusal parse_immediate(struct fetch_parser *parser, const char *text)
{
	uint64_t number;
	int64_t signed_number;

	NEED_FEATURE(parser, immediates, "constants");
	/* An old kernel takes the opening quote for the closing one too. */
	if (*text == '"')
		return ends_with(text + parser->context.kernel->features.checks_constants, "\"")
		               ? end_with(parser, FETCH_OP_DATA)
		               : bad(parser,
		                     "a string ends with \", and cannot hold a blank, # or :");
	if (*text == '+' || *text == '-'
	            ? kernel_parse_signed(text + (*text == '+'), &signed_number)
	            : kernel_parse_unsigned(text, 0, &number))
		return end_with(parser, FETCH_OP_IMM);
	return bad(parser, "the constant is not a number");
}

/* regs_query_register_offset. An architecture that we do not know may have any. */
static enum refusal parse_register(struct fetch_parser *parser, const char *name)
{
	const struct arch *arch = parser->context.kernel->arch;

	if (arch_has_registers(arch) && !arch_register_by_name(arch, name))
		return refuse(parser->why, REFUSED_BAD_REGISTER,
		              refusal_message(REFUSED_BAD_REGISTER));
	return end_with(parser, FETCH_OP_REG);
}

enum refusal parse_fetch_source(struct fetch_parser *parser, char *text)
{
	switch (text[0]) {
	case '$':
		return parse_variable(parser, text);
	case '%':
		return parse_register(parser, text + 1);
	case '@':
		return parse_memory(parser, text + 1);
	case '+':
	case '-':
		return parse_load(parser, text);
	case '\\':
		return parse_immediate(parser, text + 1);
	case '(':
		return parse_cast(parser, text);
	default:
		if (is_this_cpu(text))
			return parse_this_cpu(parser, text);
		if (isalpha((unsigned char)text[0]) || text[0] == '_')
			return parse_parameter(parser, text);
		return bad(parser, "an argument starts with $, %, @, +, - or \\");
	}
}
