cmake_minimum_required(VERSION 3.24)
project(tinytok VERSION 1.2.0 LANGUAGES C CXX)

option(TINYTOK_SHARED "Build the shared library as well as the static one" ON)
option(TINYTOK_TESTS "Build the tests" ON)
option(TINYTOK_CUDA "Fold letter case on the GPU when there is one" OFF)
option(TINYTOK_JAVA "Build the Java binding" OFF)
option(TINYTOK_PYTHON "Build the Python module" OFF)

if(TINYTOK_CUDA)
  enable_language(CUDA)
endif()

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

include(FetchContent)
FetchContent_Declare(bytetable
  URL ${PROJECT_SOURCE_DIR}/deps/bytetable-1.0.tar.gz
  URL_HASH SHA256=d32a81f7a12af463bace4ed507343201d8218213d7e72e7e75f55fd70fe4e71a)
FetchContent_MakeAvailable(bytetable)

add_library(tinytok_objects OBJECT src/tokenizer.cc)
target_include_directories(tinytok_objects PUBLIC include)
target_link_libraries(tinytok_objects PRIVATE bytetable::bytetable)
if(TINYTOK_CUDA)
  target_sources(tinytok_objects PRIVATE src/fold_case.cu)
  target_compile_definitions(tinytok_objects PRIVATE TINYTOK_CUDA)
endif()

add_library(tinytok_static STATIC)
target_link_libraries(tinytok_static PUBLIC tinytok_objects)

add_executable(tokenize tools/tokenize.c)
install(TARGETS tokenize tinytok_static)
install(FILES include/tinytok.h TYPE INCLUDE)

if(TINYTOK_SHARED)
  add_library(tinytok SHARED)
  target_link_libraries(tinytok PUBLIC tinytok_objects)
  set_target_properties(tinytok PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
  set_target_properties(tokenize PROPERTIES INSTALL_RPATH "$ORIGIN/../lib")
  target_link_libraries(tokenize PRIVATE tinytok)
  install(TARGETS tinytok)
else()
  target_link_libraries(tokenize PRIVATE tinytok_static)
endif()

add_subdirectory(bindings)

if(TINYTOK_TESTS)
  enable_testing()
  add_executable(tokenizer_test test/tokenizer_test.c)
  target_link_libraries(tokenizer_test PRIVATE tinytok_static)
  add_test(NAME tokenizer COMMAND tokenizer_test)
endif()
