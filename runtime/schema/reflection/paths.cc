// Paths into a message, and the values that they lead to.
#include "runtime/schema/reflection/reflection.h"

#include <charconv>
#include <cstring>

struct hop_decoded {
    std::unique_ptr<Message> message;
};

namespace twohop {

// ---- Paths, such as items[2].count

static string unquote(string text) {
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

static hop_value_kind kind_of(const FieldDescriptor *field) {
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

static hop_value value_of_text(const string &text) {
    return hop_text_value(hop_bytes_at(text.data(), text.size()));
}

static bool is_index(const string &text) {
    return !text.empty() && text.find_first_not_of("0123456789") == string::npos;
}

static bool takes_subscript(const FieldDescriptor *field, const string &subscript) {
    if (!field->is_map())
        return field->is_repeated() && is_index(subscript);
    hop_value_kind kind = kind_of(field->message_type()->map_key());
    if (kind == HOP_VALUE_BOOLEAN)
        return subscript == "true" || subscript == "false";
    return kind == HOP_VALUE_TEXT ||
           hop_spelled_number(value_of_text(subscript).text).kind == HOP_VALUE_NUMBER;
}

// Returns the field that describes what the step leads to. `parent` may be nullptr.
static const FieldDescriptor *follow_step(const Descriptor *parent, const step &next,
                                          hop_error *error) {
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

static hop_value_range range_of(const FieldDescriptor *field, hop_arena *arena) {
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
static const string &string_at(place at) {
    const protobuf::Reflection *reflection = at.parent->GetReflection();
    return at.field->is_repeated()
               ? reflection->GetRepeatedStringReference(*at.parent, at.field, at.index, nullptr)
               : reflection->GetStringReference(*at.parent, at.field, nullptr);
}

// The double that a float is shown as, and that a person would compare it with.
static double widen(float number) {
    char digits[32] = "";
    std::to_chars(digits, digits + sizeof digits - 1, number);
    return std::strtod(digits, nullptr);
}

static hop_value value_at(place at) {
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

static bool has_key(const Message &entry, const string &wanted) {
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

} // namespace twohop

using namespace twohop;

bool hop_type_is_sensitive_at(const hop_type *type, const char *path) {
    const Descriptor *parent = type->descriptor;
    for (const step &next : split_path(path)) {
        const FieldDescriptor *field = parent == nullptr ? nullptr : field_named(parent, next.name);
        if (field == nullptr || has_mark(field, SENSITIVE_MARK))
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
