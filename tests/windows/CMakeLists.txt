# The real program, with some of Windows' answers replaced. The linker sends its calls to injected_faults.cpp.
add_executable(skills-with-faults "${PROJECT_SOURCE_DIR}/client/main.cpp" injected_faults.cpp ${SKILLS_PROGRAM_RESOURCES})
target_link_libraries(skills-with-faults PRIVATE skills_commands)
set_target_properties(skills-with-faults PROPERTIES UNITY_BUILD OFF)
foreach(call CreateDirectoryW CreateFileW DeleteFileW DeviceIoControl FindFirstFileExW FindNextFileW
             FlushFileBuffers GetFileInformationByHandleEx MoveFileExW RemoveDirectoryW)
  target_link_options(skills-with-faults PRIVATE -Wl,--wrap=__imp_${call})
endforeach()

add_executable(child child.cpp)
target_link_libraries(child PRIVATE skills_support)

add_executable(end-to-end-windows windows_test.cpp)
target_link_libraries(end-to-end-windows PRIVATE skills_test_harness GTest::gtest_main)
target_compile_options(end-to-end-windows PRIVATE ${test_options})
add_dependencies(end-to-end-windows child skills skills-with-faults)
gtest_discover_tests(end-to-end-windows DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                     PROPERTIES TIMEOUT 600 LABELS end-to-end-windows)

if(CMAKE_CROSSCOMPILING)
  add_executable(git linux_program.cpp)
  target_link_libraries(git PRIVATE skills_support)
  add_custom_command(TARGET git POST_BUILD
                     COMMAND "${CMAKE_COMMAND}" -E copy $<TARGET_FILE:git> $<TARGET_FILE_DIR:git>/tar.exe)
  add_dependencies(skills_test_harness git)
endif()
