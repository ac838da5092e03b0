// Changing one field of a payload, and keeping what the schema does not know.
#include "runtime/schema/reflection/reflection.h"

#include <google/protobuf/util/json_util.h>

namespace twohop {

static bool is_json(const string &text) {
    hop_error ignored;
    return hop_json_check(hop_bytes_at(text.data(), text.size()), &ignored);
}

static string key_of(const Message &entry) {
    std::unique_ptr<Message> key(entry.New());
    key->CopyFrom(entry);
    key->GetReflection()->ClearField(key.get(), entry.GetDescriptor()->map_value());
    return key->SerializeAsString();
}

// To reflection a map is a list, so an entry that has just been added may repeat a key.
static void drop_replaced_entries(Message *parent, const FieldDescriptor *map) {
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

static void copy_unknown_fields(const Message &from, Message *to);

// What tells an item from the others: a map entry's key, or all that the schema knows of it.
static string identity_of(const Message &item, const FieldDescriptor *field) {
    if (field->is_map())
        return key_of(item);
    std::unique_ptr<Message> known(item.New());
    known->CopyFrom(item);
    known->DiscardUnknownFields();
    return known->ShortDebugString(); // Unlike its bytes, this has maps in order.
}

// An item that has changed is known only by its position, in a list that has kept its length.
static void copy_unknown_fields_of_items(const Message &from, Message *to,
                                         const FieldDescriptor *field) {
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

static void copy_unknown_fields(const Message &from, Message *to) {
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

} // namespace twohop

using namespace twohop;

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
