// The project's one C++ file. libprotobuf has the reference JSON mapping and the reflection that
// protobuf-c lacks; nothing of it shows in the header.
#include <algorithm>
#include <charconv>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <list>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include <google/protobuf/descriptor.h>
#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/dynamic_message.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <google/protobuf/util/json_util.h>
#include <protobuf-c/protobuf-c.h>

extern "C" {
#include "runtime/base/bounds.h"
#include "runtime/base/hint.h"
#include "runtime/schema/document.h"
#include "runtime/schema/json.h"
#include "runtime/schema/payload.h"
#include "runtime/schema/schema.h"
}

namespace protobuf = google::protobuf;
using protobuf::Descriptor;
using protobuf::FieldDescriptor;
using protobuf::Message;
using std::string;

struct hop_type {
    hop_schema *schema;
    const Descriptor *descriptor;
    ProtobufCMessageDescriptor layout;
    std::vector<ProtobufCFieldDescriptor> fields;
    std::vector<hop_field_type> field_types;
    std::list<std::vector<const char *>> choice_lists;
    std::list<std::vector<int32_t>> choice_number_lists;
};

struct hop_schema {
    struct service {
        hop_service_type type;
        std::vector<hop_operation_type> operations;
        std::list<std::vector<const hop_type *>> fault_lists;
    };

    protobuf::DescriptorPool pool;
    protobuf::DynamicMessageFactory factory{&pool};
    std::set<string> required_fields; // By full name. In the pool they are optional.
    std::vector<const char *> sensitive_fields;
    std::set<const Descriptor *> sensitive_types; // Those that can hold one of them.
    std::map<const Descriptor *, hop_type> types;
    std::map<string, hop_type> document_types;
    std::map<string, service> services;
};

struct hop_decoded {
    std::unique_ptr<Message> message;
};

namespace {

// ---- Types

// libprotobuf cannot convert a part of a message that has required fields, as an edit must. So it
// is not told of them, and hop_payload_check enforces them instead.
void relax_required_fields(hop_schema *schema, const string &scope,
                           protobuf::RepeatedPtrField<protobuf::DescriptorProto> *messages) {
    for (protobuf::DescriptorProto &message : *messages) {
        string name = (scope.empty() ? "" : scope + ".") + message.name();
        relax_required_fields(schema, name, message.mutable_nested_type());
        for (protobuf::FieldDescriptorProto &field : *message.mutable_field()) {
            if (field.label() != protobuf::FieldDescriptorProto::LABEL_REQUIRED)
                continue;
            field.set_label(protobuf::FieldDescriptorProto::LABEL_OPTIONAL);
            schema->required_fields.insert(name + "." + field.name());
        }
    }
}

ProtobufCLabel label_of(const hop_schema *schema, const FieldDescriptor *field) {
    if (field->is_repeated())
        return PROTOBUF_C_LABEL_REPEATED;
    if (schema->required_fields.count(field->full_name()) > 0)
        return PROTOBUF_C_LABEL_REQUIRED;
    return field->has_presence() ? PROTOBUF_C_LABEL_OPTIONAL : PROTOBUF_C_LABEL_NONE;
}

ProtobufCType layout_type_of(const FieldDescriptor *field) {
    switch (field->type()) {
    case FieldDescriptor::TYPE_DOUBLE:
        return PROTOBUF_C_TYPE_DOUBLE;
    case FieldDescriptor::TYPE_FLOAT:
        return PROTOBUF_C_TYPE_FLOAT;
    case FieldDescriptor::TYPE_FIXED32:
        return PROTOBUF_C_TYPE_FIXED32;
    case FieldDescriptor::TYPE_FIXED64:
        return PROTOBUF_C_TYPE_FIXED64;
    case FieldDescriptor::TYPE_SFIXED32:
        return PROTOBUF_C_TYPE_SFIXED32;
    case FieldDescriptor::TYPE_SFIXED64:
        return PROTOBUF_C_TYPE_SFIXED64;
    case FieldDescriptor::TYPE_INT32:
        return PROTOBUF_C_TYPE_INT32;
    case FieldDescriptor::TYPE_INT64:
        return PROTOBUF_C_TYPE_INT64;
    case FieldDescriptor::TYPE_SINT32:
        return PROTOBUF_C_TYPE_SINT32;
    case FieldDescriptor::TYPE_SINT64:
        return PROTOBUF_C_TYPE_SINT64;
    case FieldDescriptor::TYPE_UINT32:
        return PROTOBUF_C_TYPE_UINT32;
    case FieldDescriptor::TYPE_BOOL:
        return PROTOBUF_C_TYPE_BOOL;
    case FieldDescriptor::TYPE_ENUM:
        return PROTOBUF_C_TYPE_ENUM;
    case FieldDescriptor::TYPE_STRING:
        return PROTOBUF_C_TYPE_STRING;
    case FieldDescriptor::TYPE_BYTES:
        return PROTOBUF_C_TYPE_BYTES;
    case FieldDescriptor::TYPE_GROUP:
    case FieldDescriptor::TYPE_MESSAGE:
        return PROTOBUF_C_TYPE_MESSAGE;
    default:
        return PROTOBUF_C_TYPE_UINT64;
    }
}

// The field that describes each item of `field`.
const FieldDescriptor *item_of(const FieldDescriptor *field) {
    return field->is_map() ? field->message_type()->map_value() : field;
}

// The numbers of twohop/options.proto. To libprotobuf these options are unknown fields.
enum field_mark { SENSITIVE_MARK = 52001, PROMOTE_MARK = 52002 };

bool has_mark(const FieldDescriptor *field, field_mark mark) {
    const protobuf::UnknownFieldSet &options = field->options().unknown_fields();
    for (int index = 0; index < options.field_count(); index++)
        if (options.field(index).number() == mark &&
            options.field(index).type() == protobuf::UnknownField::TYPE_VARINT)
            return options.field(index).varint() != 0;
    return false;
}

bool is_sensitive(const FieldDescriptor *field) {
    return has_mark(field, SENSITIVE_MARK);
}

void mark_sensitive(hop_schema *schema, const Descriptor *type,
                    const std::multimap<const Descriptor *, const Descriptor *> &holders) {
    if (type == nullptr || !schema->sensitive_types.insert(type).second)
        return;
    for (auto [holder, end] = holders.equal_range(type); holder != end; ++holder)
        mark_sensitive(schema, holder->second, holders);
}

// `types` begins as those at the top of each file.
void find_sensitive(hop_schema *schema, std::vector<const Descriptor *> types) {
    std::multimap<const Descriptor *, const Descriptor *> holders;
    std::vector<const FieldDescriptor *> found;
    while (!types.empty()) {
        const Descriptor *type = types.back();
        types.pop_back();
        for (int index = 0; index < type->nested_type_count(); index++)
            types.push_back(type->nested_type(index));
        for (int index = 0; index < type->field_count(); index++) {
            holders.emplace(type->field(index)->message_type(), type);
            if (is_sensitive(type->field(index)))
                found.push_back(type->field(index));
        }
    }
    for (const FieldDescriptor *field : found) {
        schema->sensitive_fields.push_back(field->full_name().c_str());
        mark_sensitive(schema, field->containing_type(), holders);
        mark_sensitive(schema, schema->pool.FindMessageTypeByName("google.protobuf.Any"), holders);
    }
}

const hop_type *type_of(hop_schema *schema, const Descriptor *descriptor);

hop_field_type describe_field(hop_type *parent, const FieldDescriptor *field) {
    const FieldDescriptor *item = item_of(field);
    std::vector<const char *> &choices = parent->choice_lists.emplace_back();
    std::vector<int32_t> &choice_numbers = parent->choice_number_lists.emplace_back();
    for (int index = 0; item->enum_type() != nullptr && index < item->enum_type()->value_count();
         index++) {
        choices.push_back(item->enum_type()->value(index)->name().c_str());
        choice_numbers.push_back(item->enum_type()->value(index)->number());
    }
    const protobuf::OneofDescriptor *oneof = field->real_containing_oneof();
    return {field->name().c_str(),
            field->json_name().c_str(),
            item->message_type() == nullptr ? item->type_name() : "message",
            field->is_map() ? field->message_type()->map_key()->type_name() : "",
            oneof == nullptr ? "" : oneof->name().c_str(),
            item->message_type() == nullptr ? nullptr
                                            : type_of(parent->schema, item->message_type()),
            field->is_map() ? type_of(parent->schema, field->message_type()) : nullptr,
            choices.data(),
            choice_numbers.data(),
            choices.size(),
            static_cast<uint32_t>(field->number()),
            field->is_repeated() && !field->is_map(),
            field->has_presence(),
            is_sensitive(field)};
}

const hop_type *type_of(hop_schema *schema, const Descriptor *descriptor) {
    // The entry exists before its fields are described, which ends the recursion of a type that
    // holds itself.
    auto [entry, is_new] = schema->types.try_emplace(descriptor);
    hop_type *type = &entry->second;
    if (!is_new)
        return type;

    type->schema = schema;
    type->descriptor = descriptor;
    for (int index = 0; index < descriptor->field_count(); index++) {
        const FieldDescriptor *field = descriptor->field(index);
        ProtobufCFieldDescriptor layout{};
        layout.name = field->name().c_str();
        layout.id = static_cast<uint32_t>(field->number());
        layout.label = label_of(schema, field);
        layout.type = layout_type_of(field);
        if (field->message_type() != nullptr)
            layout.descriptor = &type_of(schema, field->message_type())->layout;
        type->fields.push_back(layout);
        type->field_types.push_back(describe_field(type, field));
    }
    std::sort(type->fields.begin(), type->fields.end(),
              [](const auto &left, const auto &right) { return left.id < right.id; });
    type->layout.name = descriptor->full_name().c_str();
    type->layout.fields = type->fields.data();
    type->layout.n_fields = static_cast<unsigned>(type->fields.size());
    return type;
}

// To libprotobuf the option (twohop.fault) is an unknown field. A name may leave its package out.
std::vector<const hop_type *> faults_of(hop_schema *schema,
                                        const protobuf::MethodDescriptor *method) {
    const int fault_option = 52001;
    std::vector<const hop_type *> faults;
    const protobuf::UnknownFieldSet &options = method->options().unknown_fields();
    for (int index = 0; index < options.field_count(); index++) {
        const protobuf::UnknownField &option = options.field(index);
        if (option.number() != fault_option ||
            option.type() != protobuf::UnknownField::TYPE_LENGTH_DELIMITED)
            continue;
        string name = option.length_delimited();
        name.erase(0, name.find_first_not_of('.'));
        const Descriptor *fault = schema->pool.FindMessageTypeByName(name);
        if (fault == nullptr)
            fault = schema->pool.FindMessageTypeByName(method->file()->package() + "." + name);
        if (fault != nullptr)
            faults.push_back(type_of(schema, fault));
    }
    return faults;
}

// ---- Documents

// It shares the descriptor of its records, which tells whether it is sensitive.
const hop_type *document_of(const hop_type *record) {
    auto &[name, type] = *record->schema->document_types
                              .try_emplace(HOP_DOCUMENT_TYPE_PREFIX + string(record->layout.name))
                              .first;
    if (type.schema != nullptr)
        return &type;
    type.schema = record->schema;
    type.descriptor = record->descriptor;
    type.layout.magic = HOP_DOCUMENT_MAGIC;
    type.layout.name = name.c_str();
    return &type;
}

const hop_service_type *documents_for(hop_schema *schema, const hop_service_type *records) {
    auto [entry, is_new] =
        schema->services.try_emplace(HOP_DOCUMENT_SERVICE_PREFIX + string(records->name));
    hop_schema::service &service = entry->second;
    for (size_t index = 0; is_new && index < records->operation_count; index++) {
        hop_operation_type operation = records->operations[index];
        operation.input = document_of(operation.input);
        if (operation.is_one_way)
            service.operations.push_back(operation);
    }
    service.type = {entry->first.c_str(), service.operations.data(), service.operations.size()};
    return &service.type;
}

bool check_has_fields(const hop_type *type, hop_error *error) {
    return !hop_layout_is_document(&type->layout) ||
           hop_error_set(error, HOP_INVALID,
                         "a document is bytes, with no fields and no JSON. Give it whole, with "
                         "--raw FILE");
}

// ---- Messages

std::unique_ptr<Message> decode(const hop_type *type, hop_bytes payload, hop_error *error) {
    if (!check_has_fields(type, error) || !hop_payload_check(&type->layout, payload, error))
        return nullptr;
    std::unique_ptr<Message> message(type->schema->factory.GetPrototype(type->descriptor)->New());
    if (message->ParseFromArray(payload.data, static_cast<int>(payload.size)))
        return message;
    hop_error_set(error, HOP_INVALID, "the bytes are not a %s", type->layout.name);
    return nullptr;
}

// Maps are put in order, so that the same JSON always gives the same bytes.
hop_bytes encode(const Message &message, hop_arena *arena) {
    string bytes;
    {
        protobuf::io::StringOutputStream target(&bytes);
        protobuf::io::CodedOutputStream stream(&target);
        stream.SetSerializationDeterministic(true);
        message.SerializeToCodedStream(&stream);
    }
    return hop_arena_copy(arena, hop_bytes_at(bytes.data(), bytes.size()));
}

// ---- Paths, such as items[2].count

struct step {
    string name;
    string subscript;
    bool has_subscript = false;
};

string unquote(string text) {
    text.erase(0, text.find_first_not_of(' '));
    text.erase(text.find_last_not_of(' ') + 1);
    bool is_quoted = text.size() >= 2 && text.front() == text.back() &&
                     std::strchr("'\"", text.front()) != nullptr;
    return is_quoted ? text.substr(1, text.size() - 2) : text;
}

std::vector<step> split_path(const string &path) {
    std::vector<step> steps(1);
    for (size_t at = 0; at < path.size(); at++) {
        size_t close = path[at] == '[' ? path.find(']', at) : string::npos;
        if (path[at] == '.') {
            steps.emplace_back();
        } else if (close != string::npos) {
            steps.back().subscript = unquote(path.substr(at + 1, close - at - 1));
            steps.back().has_subscript = true;
            at = close;
        } else {
            steps.back().name += path[at];
        }
    }
    return steps;
}

const FieldDescriptor *field_named(const Descriptor *parent, const string &name) {
    for (int index = 0; index < parent->field_count(); index++)
        if (parent->field(index)->name() == name || parent->field(index)->json_name() == name)
            return parent->field(index);
    return nullptr;
}

const FieldDescriptor *find_field(const Descriptor *parent, const string &name, hop_error *error) {
    const FieldDescriptor *field = field_named(parent, name);
    if (field != nullptr)
        return field;
    hop_hint hint{};
    hint.wanted = name.c_str();
    for (int index = 0; index < parent->field_count(); index++)
        hop_hint_offer(&hint, parent->field(index)->name().c_str());
    hop_error_set(error, HOP_INVALID, "%s has no field \"%.128s\". %s", parent->full_name().c_str(),
                  name.c_str(), hop_hint_sentence(&hint));
    return nullptr;
}

const FieldDescriptor *follow_path(const Descriptor *type, const string &path, hop_error *error) {
    const FieldDescriptor *field = nullptr;
    for (const step &next : split_path(path)) {
        field = type == nullptr ? nullptr : find_field(type, next.name, error);
        type = field == nullptr ? nullptr : field->message_type();
    }
    return field;
}

// ---- Values

hop_value_kind kind_of(const FieldDescriptor *field) {
    switch (field->cpp_type()) {
    case FieldDescriptor::CPPTYPE_BOOL:
        return HOP_VALUE_BOOLEAN;
    case FieldDescriptor::CPPTYPE_ENUM:
    case FieldDescriptor::CPPTYPE_STRING:
        return HOP_VALUE_TEXT;
    case FieldDescriptor::CPPTYPE_MESSAGE:
        return HOP_VALUE_MESSAGE;
    default:
        return HOP_VALUE_NUMBER;
    }
}

hop_value value_of_text(const string &text) {
    return hop_text_value(hop_bytes_at(text.data(), text.size()));
}

bool is_index(const string &text) {
    return !text.empty() && text.find_first_not_of("0123456789") == string::npos;
}

bool takes_subscript(const FieldDescriptor *field, const string &subscript) {
    if (!field->is_map())
        return field->is_repeated() && is_index(subscript);
    hop_value_kind kind = kind_of(field->message_type()->map_key());
    if (kind == HOP_VALUE_BOOLEAN)
        return subscript == "true" || subscript == "false";
    return kind == HOP_VALUE_TEXT ||
           hop_spelled_number(value_of_text(subscript).text).kind == HOP_VALUE_NUMBER;
}

// Returns the field that describes what the step leads to. `parent` may be nullptr.
const FieldDescriptor *follow_step(const Descriptor *parent, const step &next, hop_error *error) {
    if (parent == nullptr) {
        hop_error_set(error, HOP_INVALID,
                      "what comes before \"%.128s\" has no fields. For a map, write NAME[KEY]",
                      next.name.c_str());
        return nullptr;
    }
    const FieldDescriptor *field = find_field(parent, next.name, error);
    if (field == nullptr)
        return nullptr;
    if (!next.has_subscript || takes_subscript(field, next.subscript))
        return item_of(field);
    hop_error_set(error, HOP_INVALID, "field \"%s\" has no item [%.64s]", field->name().c_str(),
                  next.subscript.c_str());
    return nullptr;
}

hop_value_range range_of(const FieldDescriptor *field, hop_arena *arena) {
    hop_value_range range{kind_of(field), nullptr, 0};
    if (field->enum_type() == nullptr)
        return range;
    range.choice_count = static_cast<size_t>(field->enum_type()->value_count());
    range.choices = HOP_NEW_ARRAY(arena, const char *, range.choice_count);
    for (int index = 0; index < field->enum_type()->value_count(); index++)
        range.choices[index] = field->enum_type()->value(index)->name().c_str();
    return range;
}

// One value of a message: a field, or an item of a list.
struct place {
    const Message *parent;
    const FieldDescriptor *field;
    int index;
};

#define READ(at, Kind)                                                                             \
    ((at).field->is_repeated()                                                                     \
         ? (at).parent->GetReflection()->GetRepeated##Kind(*(at).parent, (at).field, (at).index)   \
         : (at).parent->GetReflection()->Get##Kind(*(at).parent, (at).field))

// A dynamic message holds whole strings, and so needs no scratch one.
const string &string_at(place at) {
    const protobuf::Reflection *reflection = at.parent->GetReflection();
    return at.field->is_repeated()
               ? reflection->GetRepeatedStringReference(*at.parent, at.field, at.index, nullptr)
               : reflection->GetStringReference(*at.parent, at.field, nullptr);
}

// The double that a float is shown as, and that a person would compare it with.
double widen(float number) {
    char digits[32] = "";
    std::to_chars(digits, digits + sizeof digits - 1, number);
    return std::strtod(digits, nullptr);
}

hop_value value_at(place at) {
    switch (at.field->cpp_type()) {
    case FieldDescriptor::CPPTYPE_INT32:
        return hop_number_value(READ(at, Int32));
    case FieldDescriptor::CPPTYPE_INT64:
        return hop_number_value(READ(at, Int64));
    case FieldDescriptor::CPPTYPE_UINT32:
        return hop_number_value(READ(at, UInt32));
    case FieldDescriptor::CPPTYPE_UINT64:
        return hop_number_value(READ(at, UInt64));
    case FieldDescriptor::CPPTYPE_DOUBLE:
        return hop_number_value(READ(at, Double));
    case FieldDescriptor::CPPTYPE_FLOAT:
        return hop_number_value(widen(READ(at, Float)));
    case FieldDescriptor::CPPTYPE_BOOL:
        return hop_boolean_value(READ(at, Bool));
    case FieldDescriptor::CPPTYPE_ENUM:
        return value_of_text(READ(at, Enum)->name());
    case FieldDescriptor::CPPTYPE_STRING:
        return value_of_text(string_at(at));
    default:
        return hop_value{0, {}, HOP_VALUE_MESSAGE};
    }
}

bool has_key(const Message &entry, const string &wanted) {
    place at{&entry, entry.GetDescriptor()->map_key(), 0};
    hop_value key = value_at(at);
    if (key.kind == HOP_VALUE_TEXT)
        return string_at(at) == wanted;
    if (key.kind == HOP_VALUE_BOOLEAN)
        return wanted == (key.number != 0 ? "true" : "false");
    hop_value number = hop_spelled_number(value_of_text(wanted).text);
    return number.kind == HOP_VALUE_NUMBER && number.number == key.number;
}

// Each function returns false once the taker has had enough.
class value_reader {
  public:
    value_reader(const char *path, hop_value_taker value_taker)
        : steps(split_path(path)), taker(value_taker) {
    }

    bool read(const Message &parent, size_t depth) {
        const FieldDescriptor *field = field_named(parent.GetDescriptor(), steps[depth].name);
        if (field == nullptr)
            return true;
        if (field->is_repeated())
            return read_items(parent, field, depth);
        bool is_set = !field->has_presence() || field->has_default_value() ||
                      parent.GetReflection()->HasField(parent, field);
        return !is_set || steps[depth].has_subscript || read_at({&parent, field, 0}, depth);
    }

  private:
    std::vector<step> steps;
    hop_value_taker taker;

    bool read_at(place at, size_t depth) {
        if (depth + 1 == steps.size())
            return taker.take(taker.self, value_at(at));
        return at.field->message_type() == nullptr || read(READ(at, Message), depth + 1);
    }

    bool read_item(place at, size_t depth) {
        const step &next = steps[depth];
        if (!at.field->is_map())
            return read_at(at, depth);
        const Message &entry = READ(at, Message);
        return (next.has_subscript && !has_key(entry, next.subscript)) ||
               read_at({&entry, item_of(at.field), 0}, depth);
    }

    bool read_items(const Message &parent, const FieldDescriptor *field, size_t depth) {
        int count = parent.GetReflection()->FieldSize(parent, field);
        if (steps[depth].has_subscript && !field->is_map()) {
            long index = std::strtol(steps[depth].subscript.c_str(), nullptr, 10);
            return !is_index(steps[depth].subscript) || index >= count ||
                   read_at({&parent, field, static_cast<int>(index)}, depth);
        }
        for (int index = 0; index < count; index++)
            if (!read_item({&parent, field, index}, depth))
                return false;
        return true;
    }
};

// ---- JSON

string describe_values(const FieldDescriptor *field) {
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

bool parse_json(const hop_type *type, hop_bytes json, bool ignores_unknown_fields, hop_arena *arena,
                hop_bytes *payload, hop_error *error) {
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

bool print_json(const hop_type *type, hop_bytes payload, bool has_zeros, hop_arena *arena,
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

// ---- Edits

bool is_json(const string &text) {
    hop_error ignored;
    return hop_json_check(hop_bytes_at(text.data(), text.size()), &ignored);
}

string key_of(const Message &entry) {
    std::unique_ptr<Message> key(entry.New());
    key->CopyFrom(entry);
    key->GetReflection()->ClearField(key.get(), entry.GetDescriptor()->map_value());
    return key->SerializeAsString();
}

// To reflection a map is a list, so an entry that has just been added may repeat a key.
void drop_replaced_entries(Message *parent, const FieldDescriptor *map) {
    const protobuf::Reflection *reflection = parent->GetReflection();
    int last = reflection->FieldSize(*parent, map) - 1;
    string key = last < 0 ? "" : key_of(reflection->GetRepeatedMessage(*parent, map, last));
    for (int index = last - 1; index >= 0; index--) {
        if (key_of(reflection->GetRepeatedMessage(*parent, map, index)) != key)
            continue;
        reflection->SwapElements(parent, map, index, reflection->FieldSize(*parent, map) - 1);
        reflection->RemoveLast(parent, map);
    }
}

class editor {
  public:
    editor(const char *new_value, hop_arena *scratch, hop_error *failure)
        : value(new_value), arena(scratch), error(failure) {
    }

    bool set(Message *message, const std::vector<step> &steps) {
        if (steps.size() > HOP_MAX_PAYLOAD_DEPTH)
            return hop_error_set(error, HOP_INVALID, "the path is deeper than the limit of %d",
                                 HOP_MAX_PAYLOAD_DEPTH);
        for (size_t index = 0; message != nullptr; index++) {
            const step &next = steps[index];
            const FieldDescriptor *field = find_field(message->GetDescriptor(), next.name, error);
            if (field == nullptr)
                return false;
            if (next.has_subscript && !field->is_repeated())
                return refuse(field, "is neither a list nor a map");
            if (index + 1 == steps.size())
                return assign(message, field, next);
            message = enter(message, field, next);
        }
        return false;
    }

  private:
    const char *value;
    hop_arena *arena;
    hop_error *error;

    bool refuse(const FieldDescriptor *field, const string &why) {
        return hop_error_set(error, HOP_INVALID, "field \"%s\" %s", field->name().c_str(),
                             why.c_str());
    }

    string quote(const string &text) {
        const char *quoted = hop_json_quote(arena, text.c_str());
        return quoted == nullptr ? "\"\\u0000\"" : quoted; // The payload check refuses this.
    }

    string value_as_json(const FieldDescriptor *field, bool is_single) {
        bool is_string = is_single && field->cpp_type() == FieldDescriptor::CPPTYPE_STRING;
        return is_string || !is_json(value) ? quote(value) : value;
    }

    // Returns a message like `parent` that holds only this field, or nullptr.
    std::unique_ptr<Message> parse_alone(const Message *parent, const FieldDescriptor *field,
                                         const string &json) {
        std::unique_ptr<Message> alone(parent->New());
        auto status = protobuf::util::JsonStringToMessage(
            "{" + quote(field->name()) + ":" + json + "}", alone.get());
        if (status.ok())
            return alone;
        explain(parent->GetDescriptor(), status.message().ToString(), error);
        return nullptr;
    }

    bool find_item(const Message *parent, const FieldDescriptor *field, const step &at,
                   int *index) {
        int count = parent->GetReflection()->FieldSize(*parent, field);
        for (*index = 0; *index < count; ++*index)
            if (std::to_string(*index) == at.subscript)
                return true;
        if (count == 0)
            return refuse(field, "is empty. Set the whole list");
        return refuse(field, "has no such item. Name one from " + field->name() + "[0] to [" +
                                 std::to_string(count - 1) + "], or set the whole list");
    }

    Message *enter(Message *parent, const FieldDescriptor *field, const step &at) {
        int index = 0;
        if (field->message_type() == nullptr || field->is_map())
            refuse(field, "has no fields to name. Set it, or an entry of it, as a whole");
        else if (!field->is_repeated())
            return parent->GetReflection()->MutableMessage(parent, field);
        else if (find_item(parent, field, at, &index))
            return parent->GetReflection()->MutableRepeatedMessage(parent, field, index);
        return nullptr;
    }

    bool merge(Message *parent, const FieldDescriptor *field, const string &json) {
        std::unique_ptr<Message> alone = parse_alone(parent, field, json);
        if (alone != nullptr)
            parent->MergeFrom(*alone);
        return alone != nullptr;
    }

    bool assign(Message *parent, const FieldDescriptor *field, const step &at) {
        const protobuf::Reflection *reflection = parent->GetReflection();
        if (!at.has_subscript) {
            reflection->ClearField(parent, field);
            return merge(parent, field, value_as_json(field, !field->is_repeated()));
        }
        if (field->is_map()) {
            string entry = value_as_json(field->message_type()->map_value(), true);
            if (!merge(parent, field, "{" + quote(at.subscript) + ":" + entry + "}"))
                return false;
            drop_replaced_entries(parent, field);
            return true;
        }
        int index = 0;
        int count = reflection->FieldSize(*parent, field);
        if (!find_item(parent, field, at, &index) ||
            !merge(parent, field, "[" + value_as_json(field, true) + "]"))
            return false;
        if (reflection->FieldSize(*parent, field) != count + 1)
            return refuse(field, "takes one item at each index");
        reflection->SwapElements(parent, field, index, count);
        reflection->RemoveLast(parent, field);
        return true;
    }
};

void copy_unknown_fields(const Message &from, Message *to);

// What tells an item from the others: a map entry's key, or all that the schema knows of it.
string identity_of(const Message &item, const FieldDescriptor *field) {
    if (field->is_map())
        return key_of(item);
    std::unique_ptr<Message> known(item.New());
    known->CopyFrom(item);
    known->DiscardUnknownFields();
    return known->ShortDebugString(); // Unlike its bytes, this has maps in order.
}

// An item that has changed is known only by its position, in a list that has kept its length.
void copy_unknown_fields_of_items(const Message &from, Message *to, const FieldDescriptor *field) {
    const protobuf::Reflection *reflection = to->GetReflection();
    int count = reflection->FieldSize(*to, field);
    std::multimap<string, int> unpaired;
    for (int index = 0; index < reflection->FieldSize(from, field); index++)
        unpaired.emplace(identity_of(reflection->GetRepeatedMessage(from, field, index), field),
                         index);

    std::map<int, int> originals;
    for (int index = 0; index < count; index++) {
        string identity = identity_of(reflection->GetRepeatedMessage(*to, field, index), field);
        auto same = unpaired.lower_bound(identity);
        if (same == unpaired.end() || same->first != identity)
            continue;
        originals[index] = same->second;
        unpaired.erase(same);
    }
    if (!field->is_map() && count == reflection->FieldSize(from, field))
        for (const auto &[identity, index] : unpaired)
            originals.emplace(index, index);

    for (auto [index, original] : originals)
        copy_unknown_fields(reflection->GetRepeatedMessage(from, field, original),
                            reflection->MutableRepeatedMessage(to, field, index));
}

void copy_unknown_fields(const Message &from, Message *to) {
    const protobuf::Reflection *reflection = to->GetReflection();
    if (reflection->GetUnknownFields(*to).empty())
        reflection->MutableUnknownFields(to)->MergeFrom(reflection->GetUnknownFields(from));
    std::vector<const FieldDescriptor *> fields;
    reflection->ListFields(*to, &fields);
    for (const FieldDescriptor *field : fields) {
        if (field->message_type() == nullptr)
            continue;
        if (field->is_repeated())
            copy_unknown_fields_of_items(from, to, field);
        else if (reflection->HasField(from, field))
            copy_unknown_fields(reflection->GetMessage(from, field),
                                reflection->MutableMessage(to, field));
    }
}

} // namespace

hop_schema *hop_schema_load(hop_bytes descriptor_set, hop_error *error) {
    protobuf::SetLogHandler(nullptr); // Errors are returned; libprotobuf would print them as well.
    protobuf::FileDescriptorSet files;
    if (!files.ParseFromArray(descriptor_set.data, static_cast<int>(descriptor_set.size))) {
        hop_error_set(error, HOP_INVALID, "the protobuf descriptors do not decode");
        return nullptr;
    }
    auto schema = std::make_unique<hop_schema>();
    std::set<const Descriptor *> outer_types;
    for (protobuf::FileDescriptorProto &file : *files.mutable_file()) {
        relax_required_fields(schema.get(), file.package(), file.mutable_message_type());
        const protobuf::FileDescriptor *built = schema->pool.BuildFile(file);
        for (int index = 0; built != nullptr && index < built->message_type_count(); index++)
            outer_types.insert(built->message_type(index));
        if (built != nullptr)
            continue;
        hop_error_set(error, HOP_INVALID,
                      "%s clashes with another .proto file of the module. Give each file one "
                      "import path, and each type one definition",
                      file.name().c_str());
        return nullptr;
    }
    find_sensitive(schema.get(), {outer_types.begin(), outer_types.end()});
    return schema.release();
}

void hop_schema_free(hop_schema *schema) {
    delete schema;
}

const hop_service_type *hop_schema_service(hop_schema *schema, const char *name) {
    bool takes_documents = hop_service_takes_documents(name);
    const protobuf::ServiceDescriptor *descriptor = schema->pool.FindServiceByName(
        takes_documents ? name + strlen(HOP_DOCUMENT_SERVICE_PREFIX) : name);
    if (descriptor == nullptr)
        return nullptr;
    if (takes_documents)
        return documents_for(schema, hop_schema_service(schema, descriptor->full_name().c_str()));
    auto [entry, is_new] = schema->services.try_emplace(name);
    hop_schema::service &service = entry->second;
    for (int index = 0; is_new && index < descriptor->method_count(); index++) {
        const protobuf::MethodDescriptor *method = descriptor->method(index);
        const auto &faults = service.fault_lists.emplace_back(faults_of(schema, method));
        service.operations.push_back({method->name().c_str(), type_of(schema, method->input_type()),
                                      type_of(schema, method->output_type()),
                                      method->output_type()->full_name() == "twohop.OneWay",
                                      faults.data(), faults.size()});
    }
    service.type = {entry->first.c_str(), service.operations.data(), service.operations.size()};
    return &service.type;
}

const hop_type *hop_schema_type(hop_schema *schema, const char *name) {
    size_t prefix_length = strlen(HOP_DOCUMENT_TYPE_PREFIX);
    bool is_document = strncmp(name, HOP_DOCUMENT_TYPE_PREFIX, prefix_length) == 0;
    const Descriptor *descriptor =
        schema->pool.FindMessageTypeByName(is_document ? name + prefix_length : name);
    if (descriptor == nullptr)
        return nullptr;
    return is_document ? document_of(type_of(schema, descriptor)) : type_of(schema, descriptor);
}

const ProtobufCMessageDescriptor *hop_type_layout(const hop_type *type) {
    return &type->layout;
}

const hop_field_type *hop_type_fields(const hop_type *type, size_t *count) {
    *count = type->field_types.size();
    return type->field_types.data();
}

hop_schema *hop_type_schema(const hop_type *type) {
    return type->schema;
}

const char *const *hop_schema_sensitive_fields(const hop_schema *schema, size_t *count) {
    *count = schema->sensitive_fields.size();
    return schema->sensitive_fields.data();
}

bool hop_type_is_sensitive(const hop_type *type) {
    return type->schema->sensitive_types.count(type->descriptor) > 0;
}

bool hop_type_is_sensitive_at(const hop_type *type, const char *path) {
    const Descriptor *parent = type->descriptor;
    for (const step &next : split_path(path)) {
        const FieldDescriptor *field = parent == nullptr ? nullptr : field_named(parent, next.name);
        if (field == nullptr || is_sensitive(field))
            return field != nullptr;
        parent = item_of(field)->message_type();
        // The bytes of an Any can be those of a sensitive field.
        if (parent != nullptr && parent->well_known_type() == Descriptor::WELLKNOWNTYPE_ANY)
            return type->schema->sensitive_types.count(parent) > 0;
    }
    return false;
}

bool hop_type_is_promoted_at(const hop_type *type, const char *path) {
    const Descriptor *parent = type->descriptor;
    for (const step &next : split_path(path)) {
        const FieldDescriptor *field = parent == nullptr ? nullptr : field_named(parent, next.name);
        if (field == nullptr || has_mark(field, PROMOTE_MARK))
            return field != nullptr;
        parent = item_of(field)->message_type();
    }
    return false;
}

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

bool hop_type_set_field(const hop_type *type, const char *path, const char *value, hop_arena *arena,
                        hop_bytes *payload, hop_error *error) {
    std::unique_ptr<Message> message = decode(type, *payload, error);
    if (message == nullptr || !editor(value, arena, error).set(message.get(), split_path(path)))
        return false;
    hop_bytes edited = encode(*message, arena);
    if (!hop_payload_check(&type->layout, edited, error))
        return false;
    *payload = edited;
    return true;
}

hop_bytes hop_type_keep_unknown_fields(const hop_type *type, hop_bytes original,
                                       hop_bytes replacement, hop_arena *arena) {
    hop_error ignored;
    std::unique_ptr<Message> from = decode(type, original, &ignored);
    std::unique_ptr<Message> to = decode(type, replacement, &ignored);
    if (from == nullptr || to == nullptr)
        return replacement;
    copy_unknown_fields(*from, to.get());
    return encode(*to, arena);
}

bool hop_type_range_at(const hop_type *type, const char *path, hop_value_range *range,
                       hop_arena *arena, hop_error *error) {
    const Descriptor *parent = type->descriptor;
    for (const step &next : split_path(path)) {
        const FieldDescriptor *field = follow_step(parent, next, error);
        if (field == nullptr)
            return false;
        parent = field->message_type();
        *range = range_of(field, arena);
    }
    return true;
}

hop_decoded *hop_decoded_new(const hop_type *type, hop_bytes payload) {
    hop_error ignored;
    std::unique_ptr<Message> message = decode(type, payload, &ignored);
    return message == nullptr ? nullptr : new hop_decoded{std::move(message)};
}

void hop_decoded_free(hop_decoded *decoded) {
    delete decoded;
}

void hop_decoded_read(const hop_decoded *decoded, const char *path, hop_value_taker taker) {
    value_reader(path, taker).read(*decoded->message, 0);
}
