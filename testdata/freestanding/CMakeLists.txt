# Every kind of target, from sources that need no header and no C library, so
# that they compile and link for a platform whose SDK is not at hand.
cmake_minimum_required(VERSION 3.25)
project(freestanding VERSION 2.3.4 LANGUAGES C CXX)

if(MSVC)
  string(REPLACE "/RTC1" "" CMAKE_C_FLAGS_DEBUG "${CMAKE_C_FLAGS_DEBUG}")
  string(REPLACE "/RTC1" "" CMAKE_CXX_FLAGS_DEBUG "${CMAKE_CXX_FLAGS_DEBUG}")
  set(CMAKE_C_STANDARD_LIBRARIES "")
  set(CMAKE_CXX_STANDARD_LIBRARIES "")
  add_compile_options(/GS- /Zl)
  add_link_options(/NODEFAULTLIB "$<IF:$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>,/ENTRY:main,/NOENTRY>")
elseif(NOT WIN32)
  add_compile_options(-fno-stack-protector)
  add_link_options(-nostdlib)
endif()

add_library(part STATIC part.c)
target_include_directories(part SYSTEM PUBLIC include)
target_compile_definitions(part PRIVATE "GREETING=\"two words\"")
set_target_properties(part PROPERTIES C_STANDARD 11 POSITION_INDEPENDENT_CODE ON MSVC_RUNTIME_LIBRARY MultiThreaded)

add_library(answer SHARED answer.cc)
target_link_libraries(answer PRIVATE part)
target_compile_features(answer PRIVATE cxx_std_17)
set_target_properties(answer PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 2 VISIBILITY_INLINES_HIDDEN ON)

add_library(plugin MODULE answer.cc)
set(HOW WHOLE_ARCHIVE CACHE STRING "The feature that the plugin links its part with")
target_link_libraries(plugin PRIVATE "$<LINK_LIBRARY:${HOW},part>")

add_executable(program main.c)
target_link_libraries(program PRIVATE answer)

if(WIN32)
  target_sources(answer PRIVATE answer.def version.rc)
elseif(APPLE)
  enable_language(OBJC OBJCXX)
  target_sources(part PRIVATE extra.m extra.mm)
  add_library(Answer_kit SHARED part.c)
  target_compile_definitions(Answer_kit PRIVATE GREETING=\"\")
  target_include_directories(Answer_kit PRIVATE include)
  set_target_properties(Answer_kit PROPERTIES FRAMEWORK ON INSTALL_NAME_DIR @rpath BUILD_WITH_INSTALL_NAME_DIR ON)
  target_link_libraries(program PRIVATE Answer_kit)
  # Without the system's library there is nothing to bind lazily with.
  foreach(target answer plugin program Answer_kit)
    target_link_options(${target} PRIVATE LINKER:-undefined,dynamic_lookup)
  endforeach()
endif()
