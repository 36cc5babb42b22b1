option(SKILLS_FUZZ "Build the libFuzzer programs; scripts/fuzz sets the compiler and its flags" OFF)

skills_library(skills_fuzz_targets FOLDERS targets PUBLIC skills_audit skills_workspace)

add_executable(fuzz-seeds replay_test.cpp)
target_link_libraries(fuzz-seeds PRIVATE skills_fuzz_targets skills_test_harness GTest::gtest_main)
gtest_discover_tests(fuzz-seeds DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)

if(SKILLS_FUZZ)
  add_custom_target(fuzzers)
  file(GLOB fuzz_targets RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/seeds" seeds/*)
  foreach(target IN LISTS fuzz_targets)
    add_executable(fuzz-${target} fuzzer.cpp)
    target_compile_definitions(fuzz-${target} PRIVATE FUZZ_TARGET="${target}")
    target_link_libraries(fuzz-${target} PRIVATE skills_fuzz_targets -fsanitize=fuzzer)
    add_dependencies(fuzzers fuzz-${target})
  endforeach()
else()
  # Compiled but not linked, so that the compiler and the linter see it in an ordinary build.
  add_library(skills_fuzz_entry OBJECT fuzzer.cpp)
  target_compile_definitions(skills_fuzz_entry PRIVATE FUZZ_TARGET="text")
  target_link_libraries(skills_fuzz_entry PRIVATE skills_fuzz_targets)
endif()
