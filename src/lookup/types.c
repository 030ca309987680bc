#include "lookup/types.h"

#include "base/spelling.h"
#include "base/str.h"
#include "base/string_list.h"
#include "plan/name_hints.h"
#include "query/named_types.h"
#include "query/search_scope.h"
#include "target/debug.h"
#include "values/walk.h"

enum {
	MAX_SUGGESTIONS = 5
};

struct request {
	struct target *target;
	struct arena *arena;
	image_vec images; /* where the search starts */
	enum type_kind tagged;
	const char *name;
	const char *path; /* the name with its members; NULL if it has none */
};

static void take_keyword(const char **text, enum type_kind *tagged)
{
	size_t length = strcspn(*text, " \t");

	for (enum type_kind kind = TYPE_STRUCT; kind <= TYPE_ENUM && !*tagged; kind++) {
		if (!(*text)[length] || strlen(type_keyword(kind)) != length ||
		    !starts_with(*text, type_keyword(kind)))
			continue;
		*tagged = kind;
		*text += length + strspn(*text + length, " \t");
	}
}

static struct error *parse_request(struct target *target, const char *text, struct request *request)
{
	*request = (struct request){ .target = target, .arena = target_arena(target) };
	text += strspn(text, " \t");
	take_keyword(&text, &request->tagged);

	/* A Rust type's path has :: in it. */
	const char *colon = strchr(text, ':');
	if (colon && colon[1] == ':')
		TRY(search_scope(target, NULL, &request->images));
	else
		TRY(search_scope_of_name(target, &text, &request->images));
	take_keyword(&text, &request->tagged);
	if (!request->images.items[0])
		request->images = target_kernel(target) ? (image_vec){ 0 } : target_modules(target);
	if (!request->images.count && target_kernel(target))
		vec_push_in(request->arena, &request->images, target_kernel(target));
	request->name = arena_strndup(request->arena, text, strcspn(text, "."));
	request->path = strchr(text, '.') ? text : NULL;
	return *request->name ? NULL : error_new("a type's name is missing");
}

static void add_unique(c_type_vec *types, struct map *seen, struct c_type type)
{
	if (map_add(seen, type.id))
		vec_push_in(target_arena(type.image->target), types, type);
}

static c_type_vec find_types(const struct request *request)
{
	const struct type_query queries[] = { { NAME_OF_TAG, request->tagged, request->name },
		                              { NAME_OF_TYPEDEF, .name = request->name },
		                              { NAME_OF_ENUMERATOR, .name = request->name } };
	size_t count = request->tagged ? 1 : ARRAY_SIZE(queries) - (request->path != NULL);
	CLEANUP(map_free) struct map seen = { 0 };
	c_type_vec types = { 0 };

	vec_for_each(image, &request->images) {
		c_type_vec found = find_named_types((struct c_type){ *image, NO_UNIT, VOID_TYPE },
		                                    queries, count);

		vec_for_each(type, &found)
			add_unique(&types, &seen, *type);
	}
	return types;
}

/* Sorted: the tags and typedefs of the request's images that match a glob. */
static string_vec names_matching(const struct request *request, const char *glob)
{
	string_vec names = { 0 };

	vec_for_each(image, &request->images) {
		u64_vec ids = image_named_types(*image);

		vec_for_each(id, &ids) {
			const struct type *type = image_type(*image, *id);

			if (*type->name && (!request->tagged || type->kind == request->tagged) &&
			    glob_matches(glob, type->name))
				vec_push_in(request->arena, &names, type->name);
		}
	}
	sort_unique_strings(&names);
	return names;
}

static struct error *hint_at_types(struct error *error, const struct request *request)
{
	struct request any = *request;
	CLEANUP(buffer_free) struct buffer list = { 0 };
	unsigned least = typo_limit(request->name);
	string_vec nearest = { 0 };

	any.tagged = 0;
	if (request->tagged && find_types(&any).count)
		return error_hint(error, "without '%s', there is one",
		                  type_keyword(request->tagged));

	string_vec names = names_matching(request, "*");
	vec_for_each(name, &names) {
		unsigned distance = edit_distance(request->name, *name, least);

		if (distance < least)
			nearest.count = 0;
		if (distance <= least)
			vec_push_in(request->arena, &nearest, *name);
		least = MIN(least, distance);
	}
	append_string_list(&list, &nearest, MAX_SUGGESTIONS);
	return nearest.count ? error_hint(error, "did you mean %s?", buffer_string(&list)) : error;
}

static struct error *require_names(const struct request *request)
{
	vec_for_each(image, &request->images)
		TRY(require_type_names(*image));
	return NULL;
}

static struct error *no_such_type(const struct request *request)
{
	TRY(require_names(request));
	if (is_glob(request->name))
		return error_new("no type matches");
	if (request->images.count && !request->tagged)
		TRY(require_all_type_names(request->images.items[0]));
	return hint_at_types(error_new("no such %s in %s or its cached modules",
	                               request->tagged ? type_keyword(request->tagged) : "type",
	                               target_release(request->target)),
	                     request);
}

static bool answers_agree(const struct type_answer *a, const struct type_answer *b)
{
	if (a->kind == ANSWER_CONSTANT)
		return b->kind == ANSWER_CONSTANT && a->constant.value == b->constant.value;
	return a->kind == b->kind && layouts_agree(&a->layout, &b->layout);
}

/* Those from `first` on have the same name. */
static void add_answer(type_answer_vec *answers, size_t first, struct type_answer answer)
{
	for (size_t i = first; i < answers->count; i++)
		if (answers_agree(&answers->items[i], &answer))
			return;
	answer.has_namesakes = answers->count > first;
	if (answer.has_namesakes)
		answers->items[first].has_namesakes = true;
	vec_push_in(target_arena(answer.origin.image->target), answers, answer);
}

static struct error *describe_type(const struct request *request, struct c_type type,
                                   struct type_answer *answer)
{
	const struct type *found = image_type(type.image, type.id);

	*answer = (struct type_answer){ ANSWER_TYPE, request->name, .origin = type };
	if (found->kind == TYPE_TYPEDEF) {
		answer->kind = ANSWER_TYPEDEF;
		type.id = found->target;
	} else if (!streq(found->name, request->name)) {
		answer->kind = ANSWER_CONSTANT;
		TRY(find_enumerator(type, request->name, &answer->constant));
	}
	answer->layout = layout_of_type(type, found->kind == TYPE_TYPEDEF ? found->name : "",
	                                request->arena);
	/* An older entry has enums without their constants. */
	return type_is_enum(c_type_bare(type)) && !answer->layout.body
	               ? require_type_names(type.image)
	               : NULL;
}

static struct error *find_member(const struct request *request, struct c_type type,
                                 struct c_member *member)
{
	struct argument_spec spec = { 0 };
	struct problem problem = NO_PROBLEM;

	TRY(paths_parse(request->path, request->arena, &spec.expression.paths));
	vec_for_each(path, &spec.expression.paths) {
		struct problem next = member_at_path(type, path, request->arena, member);

		if (!next.reason)
			return NULL;
		problem = more_telling_error(problem, next);
	}

	struct error *error = error_new("%s", problem.reason);
	return problem.kind == PROBLEM_NO_MEMBER ? hint_at_members(error, &spec, &problem) : error;
}

static struct error *describe_member(const struct request *request, struct c_type type,
                                     struct type_answer *answer)
{
	struct c_member member;

	TRY(find_member(request, type, &member));
	member.name = request->path;
	*answer = (struct type_answer){ ANSWER_MEMBER, request->path,
		                        layout_of_member(&member, request->arena), .origin = type };
	return NULL;
}

/* Of several structs with one name, those that have the member answer. */
static struct error *add_answers(const struct request *request, type_answer_vec *answers)
{
	c_type_vec types = find_types(request);
	CLEANUP(error_free_p) struct error *failure = NULL;
	size_t first = answers->count;

	if (!types.count)
		return no_such_type(request);
	vec_for_each(type, &types) {
		struct type_answer answer;
		struct error *error = request->path ? describe_member(request, *type, &answer)
		                                    : describe_type(request, *type, &answer);

		if (!error)
			add_answer(answers, first, answer);
		else if (failure)
			error_free(error);
		else
			failure = error;
	}
	if (answers->count == first)
		return TAKE(failure);
	answers->items[first].has_namesakes |= failure != NULL;
	return NULL;
}

struct error *look_up_types(struct target *target, const char *operand, type_answer_vec *answers)
{
	struct request request;

	TRY(parse_request(target, operand, &request));
	/* A Rust type's name can look like a glob. */
	if (!is_glob(request.name) || find_types(&request).count)
		return add_answers(&request, answers);
	if (request.path)
		return error_new("a member needs the name of one type, not a glob");
	TRY(require_names(&request));

	string_vec names = names_matching(&request, request.name);
	if (!names.count)
		return no_such_type(&request);
	vec_for_each(name, &names) {
		request.name = *name;
		TRY(add_answers(&request, answers));
	}
	return NULL;
}

static struct error *list_members(struct request request, string_vec *names)
{
	const char *glob = strrchr(request.path, '.') + 1;
	const char *outer =
		arena_strndup(request.arena, request.path, (size_t)(glob - 1 - request.path));
	c_type_vec types = find_types(&request);

	if (!types.count)
		return no_such_type(&request);
	request.path = outer;
	vec_for_each(type, &types) {
		struct c_member parent;

		TRY(find_member(&request, *type, &parent));

		c_member_vec members = c_type_members(parent.type, request.arena);
		vec_for_each(member, &members)
			if (glob_matches(glob, member->name))
				vec_push_in(request.arena, names,
				            arena_concat(request.arena, outer, ".", member->name));
	}
	sort_unique_strings(names);
	return names->count ? NULL : error_new("no member matches");
}

struct error *list_type_names_matching(struct target *target, const char *operand,
                                       string_vec *names)
{
	struct request request;

	TRY(parse_request(target, operand, &request));
	if (request.path)
		return list_members(request, names);
	TRY(require_names(&request));
	*names = names_matching(&request, request.name);
	return names->count ? NULL : error_new("no type matches");
}

const char *answer_kind_name(const struct type_answer *answer)
{
	static const char *const names[] = { [ANSWER_TYPEDEF] = "typedef",
		                             [ANSWER_MEMBER] = "member",
		                             [ANSWER_CONSTANT] = "enumerator" };

	return names[answer->kind] ?: type_keyword(c_type_bare(answer->layout.type)->kind);
}
