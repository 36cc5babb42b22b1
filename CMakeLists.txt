cmake_minimum_required(VERSION 3.22)
# -O3 takes much longer to compile, and this program waits on the disk and the network.
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG" CACHE STRING "Flags of a release build")
project(skills VERSION 0.3.0 DESCRIPTION "A package manager for Agent Skills" LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

# A release is built once, and one unit for each library makes that several times faster. Other types are for
# working on the code, where a change should compile one file.
string(COMPARE EQUAL "${CMAKE_BUILD_TYPE}" Release is_release)
set(CMAKE_UNITY_BUILD ${is_release} CACHE BOOL "Compile each library as one unit")
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

option(BUILD_TESTING "Build the tests and the mock registry" ON)

if(WIN32)
  enable_language(RC)
endif()

include(GNUInstallDirs)
include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

# Each folder depends only on those before it.
add_subdirectory(support)
add_subdirectory(registry-schema)
add_subdirectory(cache)
add_subdirectory(index)
add_subdirectory(client)
if(NOT CMAKE_CROSSCOMPILING AND NOT WIN32)
  include(cmake/Packaging.cmake)
endif()

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(mock-registry)
  add_subdirectory(tests)
endif()
