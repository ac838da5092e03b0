// Loading a schema, and describing its types and services.
#include "runtime/schema/reflection/reflection.h"

#include <algorithm>
#include <cstring>
#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

namespace twohop {

// ---- Types

// libprotobuf cannot convert a part of a message that has required fields, as an edit must. So it
// is not told of them, and hop_payload_check enforces them instead.
static void relax_required_fields(hop_schema *schema, const string &scope,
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

static ProtobufCLabel label_of(const hop_schema *schema, const FieldDescriptor *field) {
    if (field->is_repeated())
        return PROTOBUF_C_LABEL_REPEATED;
    if (schema->required_fields.count(field->full_name()) > 0)
        return PROTOBUF_C_LABEL_REQUIRED;
    return field->has_presence() ? PROTOBUF_C_LABEL_OPTIONAL : PROTOBUF_C_LABEL_NONE;
}

static ProtobufCType layout_type_of(const FieldDescriptor *field) {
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

const FieldDescriptor *item_of(const FieldDescriptor *field) {
    return field->is_map() ? field->message_type()->map_value() : field;
}

bool has_mark(const FieldDescriptor *field, field_mark mark) {
    const protobuf::UnknownFieldSet &options = field->options().unknown_fields();
    for (int index = 0; index < options.field_count(); index++)
        if (options.field(index).number() == mark &&
            options.field(index).type() == protobuf::UnknownField::TYPE_VARINT)
            return options.field(index).varint() != 0;
    return false;
}

static bool is_sensitive(const FieldDescriptor *field) {
    return has_mark(field, SENSITIVE_MARK);
}

static void mark_sensitive(hop_schema *schema, const Descriptor *type,
                           const std::multimap<const Descriptor *, const Descriptor *> &holders) {
    if (type == nullptr || !schema->sensitive_types.insert(type).second)
        return;
    for (auto [holder, end] = holders.equal_range(type); holder != end; ++holder)
        mark_sensitive(schema, holder->second, holders);
}

// `types` begins as those at the top of each file.
static void find_sensitive(hop_schema *schema, std::vector<const Descriptor *> types) {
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

static const hop_type *type_of(hop_schema *schema, const Descriptor *descriptor);

static hop_field_type describe_field(hop_type *parent, const FieldDescriptor *field) {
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

static const hop_type *type_of(hop_schema *schema, const Descriptor *descriptor) {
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
static const hop_type *document_of(const hop_type *record) {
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

static const hop_service_type *documents_for(hop_schema *schema, const hop_service_type *records) {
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

} // namespace twohop

using namespace twohop;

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
