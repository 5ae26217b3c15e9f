# check(<actual> <expected>) fails the script, at the end, unless the two are equal.
function(check actual expected)
  if(NOT actual STREQUAL expected)
    message(SEND_ERROR "got <${actual}>, expected <${expected}>")
  endif()
endfunction()
