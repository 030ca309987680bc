#include "output/settings_json.h"

#include "tracefs/settings.h"

/* "field" is one of the site's arguments; "context" is pid, comm or cpu. */
static void set_field(json_t *object, struct field_ref field)
{
	json_set(object, field.argument ? "field" : "context", json_safe_string(field_name(field)));
}

static json_t *filter_json(const struct filter *filter)
{
	json_t *object = json_object();

	json_set(object, "op", json_string(filter_op_text(filter->op)));
	if (filter->left) {
		json_t *operands = json_array();

		json_array_append_new(operands, filter_json(filter->left));
		if (filter->right)
			json_array_append_new(operands, filter_json(filter->right));
		json_set(object, "operands", operands);
		return object;
	}
	set_field(object, filter->field);
	if (filter->string)
		json_set(object, "string", json_safe_string(filter->string));
	else
		json_set(object, "value", json_hex(filter->number));
	return object;
}

static json_t *actions_json(const action_vec *actions)
{
	json_t *array = json_array();

	vec_for_each(action, actions) {
		json_t *object = json_object();

		json_set(object, "action",
		         json_string(action->kind == ACTION_STACK ? "stack" : "hist"));
		if (action->kind == ACTION_HISTOGRAM) {
			set_field(object, action->key);
			json_set(object, "log2", json_boolean(action->is_log2));
		}
		json_array_append_new(array, object);
	}
	return array;
}

static json_t *settings_json(const struct planned_site *site)
{
	CLEANUP(arena_free) struct arena arena = { 0 };
	setting_vec settings = site_settings(site, site->event, &arena);
	json_t *array = json_array();

	vec_for_each(setting, &settings)
		json_array_append_new(array, json_pack("{s:s, s:o, s:o}", "kind",
		                                       setting_kind_name(setting->kind), "event",
		                                       json_safe_string(setting->event), "text",
		                                       json_safe_string(setting->text)));
	return array;
}

void json_set_settings(json_t *object, const struct planned_site *site)
{
	if (site->is_latency)
		json_set(object, "latency", json_true());
	if (site->filter)
		json_set(object, "filter", filter_json(site->filter));
	if (site->actions.count)
		json_set(object, "actions", actions_json(&site->actions));
	if (has_settings(site) && site->anchor.symbol && site->refusal != REFUSED_FILTER)
		json_set(object, "settings", settings_json(site));
}
