twohop_library(twohop_filter
    SOURCES evaluation.c like.c parser.c tokens.c typing.c units.c
    USES twohop_base)
