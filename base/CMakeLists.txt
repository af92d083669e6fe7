counters_library(counters_base PUBLIC fmt::fmt PRIVATE Boost::headers)
