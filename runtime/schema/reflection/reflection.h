// This folder is the project's only C++, and implements schema.h. libprotobuf has the reference
// JSON mapping and the reflection that protobuf-c lacks; nothing of it shows outside.
#pragma once

#include <list>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include <google/protobuf/descriptor.h>
#include <google/protobuf/dynamic_message.h>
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

namespace twohop {

// The numbers of twohop/options.proto. To libprotobuf these options are unknown fields.
enum field_mark { SENSITIVE_MARK = 52001, PROMOTE_MARK = 52002 };

// A part of a path such as items[2].count.
struct step {
    string name;
    string subscript;
    bool has_subscript = false;
};

// types.cc: the field that describes each item of `field`.
const FieldDescriptor *item_of(const FieldDescriptor *field);
bool has_mark(const FieldDescriptor *field, field_mark mark);

// types.cc: the first two refuse a document.
bool check_has_fields(const hop_type *type, hop_error *error);
std::unique_ptr<Message> decode(const hop_type *type, hop_bytes payload, hop_error *error);
hop_bytes encode(const Message &message, hop_arena *arena);

// paths.cc: a field goes by its name or its JSON name. Each gives nullptr if there is none.
std::vector<step> split_path(const string &path);
const FieldDescriptor *field_named(const Descriptor *parent, const string &name);
const FieldDescriptor *find_field(const Descriptor *parent, const string &name, hop_error *error);
const FieldDescriptor *follow_path(const Descriptor *type, const string &path, hop_error *error);

// json_mapping.cc: sets `error` from what libprotobuf says of some JSON, and returns false.
bool explain(const Descriptor *type, const string &complaint, hop_error *error);

} // namespace twohop
