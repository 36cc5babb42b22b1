find_package(Threads REQUIRED)
find_package(OpenSSL 3.0 REQUIRED)
find_package(SQLite3 3.35 REQUIRED)
find_package(ZLIB REQUIRED)

# Only the headers of these two are used at build time: the libraries are loaded on first use. A download may hold them
# instead, and its toolchain file then lists what to link in SKILLS_LINKED_LIBARCHIVE and SKILLS_LINKED_LIBCURL.
set(CURL_NO_CURL_CMAKE ON)
find_package(CURL 7.81 REQUIRED)
find_package(LibArchive 3.6 REQUIRED)

# Makes the target external::NAME from a header and, if names follow, a library. Unlike their CMake packages, this
# works with every package manager, and for the bare folders of a build for another system.
function(skills_find name header)
  find_path(${name}_INCLUDE_FOLDER ${header} REQUIRED)
  add_library(external::${name} INTERFACE IMPORTED GLOBAL)
  target_include_directories(external::${name} INTERFACE "${${name}_INCLUDE_FOLDER}")
  if(ARGN)
    find_library(${name}_LIBRARY NAMES ${ARGN} NAMES_PER_DIR REQUIRED)
    target_link_libraries(external::${name} INTERFACE "${${name}_LIBRARY}")
  endif()
endfunction()

skills_find(json nlohmann/json.hpp)
skills_find(toml toml++/toml.h)
skills_find(fmt fmt/format.h)
skills_find(yaml yaml.h yaml)
skills_find(md4c md4c.h md4c)
skills_find(uriparser uriparser/Uri.h uriparser)
# Each shared library adds to the start, and this one is little more than Unicode's tables.
skills_find(utf8proc utf8proc.h libutf8proc.a utf8proc)
target_compile_definitions(external::utf8proc INTERFACE UTF8PROC_STATIC)
if(uriparser_LIBRARY MATCHES "uriparser\\.a$")
  target_compile_definitions(external::uriparser INTERFACE URI_STATIC_BUILD)
endif()

# The shared fmt would load the shared C++ runtime. What fmt leaves to its library differs between major versions.
file(STRINGS "${fmt_INCLUDE_FOLDER}/fmt/core.h" is_fmt_9 REGEX "define FMT_VERSION 9")
if(is_fmt_9)
  add_library(skills_fmt STATIC "${CMAKE_CURRENT_LIST_DIR}/fmt_once.cpp")
else()
  add_library(skills_fmt INTERFACE)
  target_compile_definitions(skills_fmt INTERFACE FMT_HEADER_ONLY)
endif()
set_property(TARGET skills_fmt PROPERTY INTERFACE_LINK_LIBRARIES external::fmt)
set_property(TARGET skills_fmt PROPERTY LINK_LIBRARIES external::fmt)

if(WIN32 AND NOT CMAKE_CROSSCOMPILING)
  # A program loads its libraries only from its own folder.
  file(GLOB libraries "${CURL_INCLUDE_DIRS}/../bin/*.dll")
  file(COPY ${libraries} DESTINATION "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
endif()
