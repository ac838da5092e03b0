// Between payloads and JSON.
#include "runtime/schema/reflection/reflection.h"

#include <algorithm>
#include <google/protobuf/util/json_util.h>

namespace twohop {

static string describe_values(const FieldDescriptor *field) {
    if (field->is_map())
        return "an object";
    if (field->message_type() != nullptr)
        return "a " + field->message_type()->full_name();
    if (field->type() == FieldDescriptor::TYPE_BYTES)
        return "bytes in base64";
    if (field->enum_type() == nullptr)
        return string("a value of type ") + field->type_name();
    hop_hint names{};
    names.wanted = "";
    for (int index = 0; index < field->enum_type()->value_count(); index++)
        hop_hint_offer(&names, field->enum_type()->value(index)->name().c_str());
    return string("one of ") + hop_hint_names(&names);
}

// libprotobuf says "(a.b) c: Cannot find field." or "(a.b): invalid value 1 for type TYPE_BOOL",
// with no cure. Whatever else it says is passed on.
bool explain(const Descriptor *type, const string &complaint, hop_error *error) {
    size_t path_end = complaint.rfind('(', 0) == 0 ? complaint.find(')') : string::npos;
    string path = path_end == string::npos ? "" : complaint.substr(1, path_end - 1);
    size_t start = complaint.find_first_not_of(": ", path_end == string::npos ? 0 : path_end + 1);
    string rest = complaint.substr(std::min(start, complaint.size()));
    const FieldDescriptor *field = path.empty() ? nullptr : follow_path(type, path, error);
    const Descriptor *parent = field == nullptr ? type : field->message_type();

    size_t name_end = rest.rfind(": Cannot find field.");
    if (name_end != string::npos && parent != nullptr &&
        find_field(parent, rest.substr(0, name_end), error) == nullptr)
        return false;
    size_t value_end = rest.rfind(" for type ");
    if (field != nullptr && value_end != string::npos)
        return hop_error_set(error, HOP_INVALID, "field \"%s\" takes %s: %.200s", path.c_str(),
                             describe_values(field).c_str(), rest.substr(0, value_end).c_str());
    return hop_error_set(error, HOP_INVALID, "not a %s: %s%s%s", type->full_name().c_str(),
                         path.c_str(), path.empty() ? "" : ": ", rest.c_str());
}

static bool parse_json(const hop_type *type, hop_bytes json, bool ignores_unknown_fields,
                       hop_arena *arena, hop_bytes *payload, hop_error *error) {
    if (!check_has_fields(type, error))
        return false;
    std::unique_ptr<Message> message(type->schema->factory.GetPrototype(type->descriptor)->New());
    protobuf::util::JsonParseOptions options;
    options.ignore_unknown_fields = ignores_unknown_fields;
    auto status = protobuf::util::JsonStringToMessage(
        string(reinterpret_cast<const char *>(json.data), json.size), message.get(), options);
    if (!status.ok())
        return explain(type->descriptor, status.message().ToString(), error);
    *payload = encode(*message, arena);
    return true;
}

static bool print_json(const hop_type *type, hop_bytes payload, bool has_zeros, hop_arena *arena,
                       char **json, hop_error *error) {
    std::unique_ptr<Message> message = decode(type, payload, error);
    if (message == nullptr)
        return false;
    protobuf::util::JsonPrintOptions options;
    options.preserve_proto_field_names = true;
    options.always_print_primitive_fields = has_zeros;
    string text;
    auto status = protobuf::util::MessageToJsonString(*message, &text, options);
    if (!status.ok())
        return hop_error_set(error, HOP_INVALID, "%s", status.message().ToString().c_str());
    *json = hop_arena_text(arena, hop_bytes_at(text.data(), text.size()));
    return true;
}

} // namespace twohop

using namespace twohop;

bool hop_type_convert(const hop_type *from, const hop_type *to, hop_arena *arena,
                      hop_bytes *payload, hop_error *error) {
    char *json = nullptr;
    return print_json(from, *payload, false, arena, &json, error) &&
           parse_json(to, hop_bytes_of_text(json), false, arena, payload, error);
}

bool hop_type_to_json(const hop_type *type, hop_bytes payload, hop_arena *arena, char **json,
                      hop_error *error) {
    return print_json(type, payload, true, arena, json, error);
}

bool hop_type_from_json(const hop_type *type, hop_bytes json, hop_arena *arena, hop_bytes *payload,
                        hop_error *error) {
    return parse_json(type, json, false, arena, payload, error);
}

bool hop_type_from_foreign_json(const hop_type *type, hop_bytes json, hop_arena *arena,
                                hop_bytes *payload, hop_error *error) {
    return parse_json(type, json, true, arena, payload, error);
}
