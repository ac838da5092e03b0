twohop_library(twohop_filter
    SOURCES evaluation.c fields.c like.c parser.c selector.c tokens.c typing.c units.c
    USES twohop_schema)
