# Stands in for the NDK's toolchain file: it takes the same settings and drives
# CMake the same way, but with the system's clang and without a sysroot.
if(ANDROID_NDK_TOOLCHAIN_INCLUDED)
  return()
endif()
set(ANDROID_NDK_TOOLCHAIN_INCLUDED TRUE)
set(CMAKE_SYSTEM_NAME Android)
get_filename_component(CMAKE_ANDROID_NDK ${CMAKE_CURRENT_LIST_DIR}/../.. ABSOLUTE)

# In its other mode, the default of r23, it leaves the compilers to CMake.
if(DEFINED ANDROID_USE_LEGACY_TOOLCHAIN_FILE AND NOT ANDROID_USE_LEGACY_TOOLCHAIN_FILE)
  set(CMAKE_ANDROID_ARCH_ABI ${ANDROID_ABI})
  string(REPLACE "android-" "" CMAKE_SYSTEM_VERSION "${ANDROID_PLATFORM}")
  return()
endif()

set(CMAKE_SYSTEM_VERSION 1) # turns CMake's own support for the NDK off
set(ANDROID TRUE)
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES ANDROID_ABI ANDROID_PLATFORM)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)

if(NOT ANDROID_PLATFORM)
  set(ANDROID_PLATFORM 24)
endif()
string(REPLACE "android-" "" level ${ANDROID_PLATFORM})
string(REPLACE "arm64-v8a" "aarch64" CMAKE_SYSTEM_PROCESSOR ${ANDROID_ABI})

set(CMAKE_C_COMPILER ${STAND_IN_TOOLS}clang)
set(CMAKE_CXX_COMPILER clang++)
if("no-rtti" IN_LIST ANDROID_CPP_FEATURES)
  add_compile_options(-fno-rtti)
endif()
foreach(language C CXX)
  set(CMAKE_${language}_COMPILER_TARGET ${CMAKE_SYSTEM_PROCESSOR}-none-linux-android${level})
  set(CMAKE_${language}_FLAGS "" CACHE STRING "")
  set(CMAKE_${language}_FLAGS "-DANDROID -ffunction-sections ${CMAKE_${language}_FLAGS}")
endforeach()
foreach(kind EXE SHARED MODULE)
  set(CMAKE_${kind}_LINKER_FLAGS "" CACHE STRING "")
  set(CMAKE_${kind}_LINKER_FLAGS "-fuse-ld=lld -Wl,-z,max-page-size=16384 ${CMAKE_${kind}_LINKER_FLAGS}")
endforeach()
