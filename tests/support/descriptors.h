/* Assemblies of the probe that many tests use. Each has the export "in", which leads to `a`. */
#pragma once

#define EXPORT_IN "exports: {in: {target: a}}\n"

/* `keys` are further keys of the component, such as "style: async". */
#define LONE_A(keys) "components:\n  a: {implementation: leaf, " keys "}\n" EXPORT_IN

#define A_THEN_B(b_keys)                                                                           \
    "components:\n"                                                                                \
    "  a: {implementation: relay, references: {next: b}}\n"                                        \
    "  b: {implementation: leaf, " b_keys "}\n" EXPORT_IN

#define A_THEN_B_THEN_C(b_keys, c_keys)                                                            \
    "components:\n"                                                                                \
    "  a: {implementation: relay, references: {next: b}}\n"                                        \
    "  b: {implementation: relay, references: {next: c}, " b_keys "}\n"                            \
    "  c: {implementation: leaf, " c_keys "}\n" EXPORT_IN

/* `wire` is the wire of `query`, such as "q". */
#define A_ASKS_Q(wire, q_keys)                                                                     \
    "components:\n"                                                                                \
    "  a: {implementation: asker, references: {query: " wire "}}\n"                                \
    "  q: {implementation: answerer, " q_keys "}\n" EXPORT_IN

#define QUICK_RETRIES "retry: {delay: 1ms}\n"

/* The export "vault" leads to `v`, whose messages have sensitive fields. */
#define A_AND_VAULT(v_keys)                                                                        \
    "components:\n"                                                                                \
    "  a: {implementation: leaf}\n"                                                                \
    "  v: {implementation: vault, " v_keys "}\n"                                                   \
    "exports: {in: {target: a}, vault: {target: v}}\n"

/* The export "in" leads to `f`, whose instances Begin starts. The first `keys` are further ones of
 * its `instance`, and the second of the component. */
#define FLOW_KEY "key: {Begin: label, Go: label, Peek: label}"
#define LONE_FLOW(instance_keys, keys)                                                             \
    "components:\n"                                                                                \
    "  f: {implementation: flow, references: {self: f}, " FLOW_KEY ",\n"                           \
    "      instance: {starts: [Begin], " instance_keys "}, " keys "}\n"                            \
    "exports: {in: {target: f}}\n"
