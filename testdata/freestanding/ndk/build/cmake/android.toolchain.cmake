# Stands in for the NDK's toolchain file: it takes the same settings and drives
# CMake the same way, but with the system's clang and without a sysroot.
set(CMAKE_SYSTEM_NAME Android)
set(CMAKE_SYSTEM_VERSION 1) # turns CMake's own support for the NDK off
set(ANDROID TRUE)
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES ANDROID_ABI ANDROID_PLATFORM)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)

if(NOT ANDROID_PLATFORM)
  set(ANDROID_PLATFORM 24)
endif()
string(REPLACE "android-" "" level ${ANDROID_PLATFORM})
string(REPLACE "arm64-v8a" "aarch64" CMAKE_SYSTEM_PROCESSOR ${ANDROID_ABI})

set(CMAKE_C_COMPILER clang)
set(CMAKE_CXX_COMPILER clang++)
foreach(language C CXX)
  set(CMAKE_${language}_COMPILER_TARGET ${CMAKE_SYSTEM_PROCESSOR}-none-linux-android${level})
  set(CMAKE_${language}_FLAGS "" CACHE STRING "")
  set(CMAKE_${language}_FLAGS "-DANDROID -ffunction-sections ${CMAKE_${language}_FLAGS}")
endforeach()
foreach(kind EXE SHARED MODULE)
  set(CMAKE_${kind}_LINKER_FLAGS "" CACHE STRING "")
  set(CMAKE_${kind}_LINKER_FLAGS "-fuse-ld=lld -Wl,-z,max-page-size=16384 ${CMAKE_${kind}_LINKER_FLAGS}")
endforeach()
