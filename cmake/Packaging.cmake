# The man page, the completion scripts, and the packages: `cmake --build build --target package`.

set(man_page "${PROJECT_BINARY_DIR}/generated/skills.1")
add_custom_command(
  OUTPUT "${man_page}.gz"
  # A home of its own keeps the program away from the builder's records.
  COMMAND "${CMAKE_COMMAND}" -E env "SKILLS_HOME=${PROJECT_BINARY_DIR}/generated/home" $<TARGET_FILE:skills>
          __manual man > "${man_page}"
  COMMAND gzip -9 --no-name --force "${man_page}"
  DEPENDS skills
  COMMENT "Writing the man page"
  VERBATIM)
add_custom_target(man_page ALL DEPENDS "${man_page}.gz")
# Optional, so that building only the target `skills` is enough to install it.
install(FILES "${man_page}.gz" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1" OPTIONAL)

set(completions "${PROJECT_SOURCE_DIR}/client/cli/completions")
set(data "${CMAKE_INSTALL_DATADIR}")
install(FILES "${completions}/skills.bash" DESTINATION "${data}/bash-completion/completions" RENAME skills)
install(FILES "${completions}/skills.fish" DESTINATION "${data}/fish/vendor_completions.d")
# Debian's zsh reads vendor-completions under /usr, and every zsh reads site-functions under /usr/local.
install(CODE "
  set(zsh_folder site-functions)
  if(CMAKE_INSTALL_PREFIX STREQUAL /usr AND EXISTS /etc/debian_version)
    set(zsh_folder vendor-completions)
  endif()
  file(INSTALL \"${completions}/skills.zsh\" DESTINATION \"\${CMAKE_INSTALL_PREFIX}/${data}/zsh/\${zsh_folder}\"
       RENAME _skills)")

install(FILES LICENSE DESTINATION "${CMAKE_INSTALL_DOCDIR}" RENAME copyright)
install(FILES CHANGELOG.md NOTICE README.md DESTINATION "${CMAKE_INSTALL_DOCDIR}")
install(DIRECTORY docs DESTINATION "${CMAKE_INSTALL_DOCDIR}")

set(CPACK_GENERATOR TGZ)
find_program(DPKG_SHLIBDEPS dpkg-shlibdeps)
find_program(FILE_PROGRAM file)
if(DPKG_SHLIBDEPS AND FILE_PROGRAM)
  list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_PACKAGE_FILE_NAME "skills-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}")
string(TOLOWER "${CPACK_PACKAGE_FILE_NAME}" CPACK_PACKAGE_FILE_NAME)
set(CPACK_PACKAGE_CONTACT "The skills project" CACHE STRING "The Maintainer field of the .deb")
set(CPACK_PACKAGE_DESCRIPTION
    "Finds, installs, upgrades and removes skills for coding agents, from signed
registries, git repositories and folders.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# dpkg-shlibdeps cannot see the two libraries that are loaded on first use.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libcurl4 (>= 7.81), libarchive13 (>= 3.6), ca-certificates")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS git)
include(CPack)
