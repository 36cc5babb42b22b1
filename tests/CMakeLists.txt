find_package(GTest REQUIRED)
include(GoogleTest)

# Optimising test code takes longer than running it.
set(test_options $<$<CONFIG:Release>:-O0>)

skills_library(skills_test_harness FOLDERS harness PUBLIC skills_mock_registry GTest::gmock GTest::gtest ZLIB::ZLIB)
target_compile_options(skills_test_harness PRIVATE ${test_options})
set_source_files_properties(harness/locations.cpp PROPERTIES COMPILE_DEFINITIONS
  "SKILLS_SOURCE_FOLDER=\"${PROJECT_SOURCE_DIR}\";SKILLS_PROGRAM_FOLDER=\"${CMAKE_RUNTIME_OUTPUT_DIRECTORY}\"")

# One test program for each folder under unit/ and end-to-end/, named like unit-support or end-to-end-install.
file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" unit/*.cpp end-to-end/*.cpp)
if(WIN32)
  # The other folders drive shells, tmux, nginx, Chromium or a preloaded library.
  list(FILTER test_sources INCLUDE REGEX "^unit/|^end-to-end/(main-job|teams|plugins|registry|sharing)/")
elseif(APPLE)
  # These preload a library into the program, as only Linux can.
  list(FILTER test_sources EXCLUDE REGEX "^end-to-end/faults/")
endif()
foreach(source IN LISTS test_sources)
  string(REGEX MATCH "^([^/]+)/([^/]+)/" folder "${source}")
  set(program "${CMAKE_MATCH_1}-${CMAKE_MATCH_2}")
  if(NOT TARGET ${program})
    add_executable(${program} ${SKILLS_PROGRAM_RESOURCES})
    target_compile_options(${program} PRIVATE ${test_options})
    target_link_libraries(${program} PRIVATE skills_test_harness GTest::gtest_main)
    if(CMAKE_MATCH_1 STREQUAL "end-to-end")
      add_dependencies(${program} skills)
    elseif(TARGET skills_${CMAKE_MATCH_2})
      target_link_libraries(${program} PRIVATE skills_${CMAKE_MATCH_2})
    endif()
    gtest_discover_tests(${program} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 600 LABELS ${program})
  endif()
  target_sources(${program} PRIVATE "${source}")
endforeach()

# Test programs and libraries with rules of their own.
if(WIN32)
  add_subdirectory(windows)
elseif(NOT APPLE)
  foreach(folder bench conformance faults fuzz)
    add_subdirectory(${folder})
  endforeach()
endif()
