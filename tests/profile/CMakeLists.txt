counters_test(profile_test
  SOURCES instructions_test.cpp names_test.cpp samples_test.cpp
  LINK counters_profile)
target_include_directories(profile_test PRIVATE ../../profile/src)
