option(SKILLS_WERROR "Treat compiler warnings as errors" OFF)
option(SKILLS_SANITIZE "Build with the address and undefined-behaviour sanitizers" OFF)

add_library(skills_options INTERFACE)
target_include_directories(skills_options INTERFACE "${PROJECT_SOURCE_DIR}")
# Designated initialisers leave out members on purpose, to take their defaults.
target_compile_options(skills_options INTERFACE -Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers
                       $<$<BOOL:${SKILLS_WERROR}>:-Werror>)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
  # It flags every lookup that takes a temporary key and returns a reference.
  target_compile_options(skills_options INTERFACE -Wno-dangling-reference)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND NOT CMAKE_CROSSCOMPILING)
  # It flags a call inside GCC 12's own std::stable_sort. The builds with other compilers have this warning.
  target_compile_options(skills_options INTERFACE -Wno-deprecated-declarations)
endif()
if(CMAKE_UNITY_BUILD)
  # In one unit, each source file counts as a header, and sees the private names of the others. The
  # file-by-file build has these warnings whole.
  target_compile_options(skills_options INTERFACE -Wno-shadow
                         "$<$<CXX_COMPILER_ID:GNU>:-Wshadow=local;-Wno-subobject-linkage>")
endif()
if(SKILLS_WERROR OR SKILLS_SANITIZE)
  # CI makes these builds in a new clone each time. With the clone's path in __FILE__, no test would be found in the
  # compiler cache.
  target_compile_options(skills_options INTERFACE "-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=")
endif()
target_link_libraries(skills_options INTERFACE external::json skills_fmt)

if(WIN32)
  set(SKILLS_PROGRAM_RESOURCES "${PROJECT_SOURCE_DIR}/support/windows/program.rc")
  target_compile_options(skills_options INTERFACE -Wa,-mbig-obj)
  target_compile_definitions(skills_options INTERFACE _WIN32_WINNT=0x0A00 WIN32_LEAN_AND_MEAN NOMINMAX NOGDI)
  # The stack is as large as on Linux, where the limits on nesting were measured.
  target_link_options(skills_options INTERFACE -static -Wl,--stack,8388608)
elseif(APPLE)
  set(SKILLS_PROGRAM_LINK_OPTIONS -Wl,-rpath,@executable_path)
elseif(CMAKE_BUILD_TYPE STREQUAL "Release" AND NOT CMAKE_CROSSCOMPILING)
  # Loading the shared C++ runtime takes a third of the program's start. The libraries that get security fixes stay
  # shared.
  set(SKILLS_PROGRAM_LINK_OPTIONS -static-libstdc++ -static-libgcc)
endif()

# A change to a low library links some forty programs again, which takes the default linker most of a minute.
if(NOT CMAKE_UNITY_BUILD AND NOT CMAKE_CROSSCOMPILING AND NOT CMAKE_EXE_LINKER_FLAGS MATCHES "-fuse-ld=")
  include(CheckLinkerFlag)
  check_linker_flag(CXX -fuse-ld=mold SKILLS_HAS_MOLD)
  target_link_options(skills_options INTERFACE $<$<BOOL:${SKILLS_HAS_MOLD}>:-fuse-ld=mold>)
endif()
if(SKILLS_SANITIZE)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  target_compile_options(skills_options INTERFACE ${sanitizers} -g1 -fno-omit-frame-pointer)
  target_compile_definitions(skills_options INTERFACE _GLIBCXX_ASSERTIONS)
  target_link_options(skills_options INTERFACE ${sanitizers})
endif()

# A static library of every .cpp file in and below FOLDERS (default: the current folder).
function(skills_library name)
  cmake_parse_arguments(ARG "" "" "FOLDERS;PUBLIC;PRIVATE" ${ARGN})
  if(NOT ARG_FOLDERS)
    set(ARG_FOLDERS .)
  endif()
  list(TRANSFORM ARG_FOLDERS APPEND "/*.cpp" OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
  list(FILTER sources EXCLUDE REGEX "main\\.cpp$")
  # Every library holds this unit, so that one whose code is all in headers is still a target.
  file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/generated/empty.cpp" CONTENT "")
  add_library(${name} STATIC ${sources} "${PROJECT_BINARY_DIR}/generated/empty.cpp")
  target_link_libraries(${name} PUBLIC skills_options ${ARG_PUBLIC} PRIVATE ${ARG_PRIVATE})
endfunction()

# Compiles FILE into TARGET as `std::string_view skills::embedded::SYMBOL()`.
function(skills_embed target symbol file)
  cmake_path(ABSOLUTE_PATH file)
  set(source "${CMAKE_CURRENT_BINARY_DIR}/embedded/${symbol}.cpp")
  set(script "${PROJECT_SOURCE_DIR}/cmake/Embed.cmake")
  add_custom_command(
    OUTPUT "${source}"
    COMMAND "${CMAKE_COMMAND}" "-DINPUT=${file}" "-DOUTPUT=${source}" "-DSYMBOL=${symbol}" -P "${script}"
    DEPENDS "${file}" "${script}"
    COMMENT "Embedding ${symbol}"
    VERBATIM)
  target_sources(${target} PRIVATE "${source}")
  # clang-tidy reads the units without building, when this file does not exist.
  set_source_files_properties("${source}" PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()
