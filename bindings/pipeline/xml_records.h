/* What the elements of an XML document mean: which are records, and which field each of the others
 * fills. It is told of them in order, and holds one record at a time. Names have no prefix, and
 * last as long as the document. No error names its line. */
#pragma once

#include "bindings/pipeline/stages.h"

typedef struct hop_xml_records hop_xml_records;

HOP_NEVER_NULL hop_xml_records *hop_xml_records_new(const hop_stage *stage,
                                                    hop_message_taker taker);
void hop_xml_records_free(hop_xml_records *records);

HOP_MUST_USE bool hop_xml_begin(hop_xml_records *records, const char *name, hop_error *error);
/* These three are of the element that has just begun. They stand for an attribute of the
 * document's own, for xml:space="preserve", and for xsi:nil="true". */
HOP_MUST_USE bool hop_xml_attribute(hop_xml_records *records, const char *name, hop_bytes value,
                                    hop_error *error);
void hop_xml_keep_space(hop_xml_records *records);
void hop_xml_make_nil(hop_xml_records *records);

HOP_MUST_USE bool hop_xml_text(hop_xml_records *records, hop_bytes text, hop_error *error);
HOP_MUST_USE bool hop_xml_end(hop_xml_records *records, hop_error *error);
