#pragma once

#include <doctest/doctest.h>

#include <initializer_list>
#include <string>
#include <string_view>

namespace ndx::test {

/// Checks that `action` throws an `Expected` whose message holds each of `parts`.
template <class Expected, class Action>
void check_error(Action action, std::initializer_list<std::string_view> parts, int line) {
  INFO("checked at line ", line);
  try {
    action();
    FAIL_CHECK("nothing was thrown");
  } catch (const Expected& error) {
    const std::string message = error.what();
    for (const std::string_view part : parts) {
      CHECK_MESSAGE(message.find(part) != std::string::npos, message, " lacks ", std::string(part));
    }
  }
}

}  // namespace ndx::test

/// CHECK_ERROR(ShapeError, a + b, "add", "(2, 3)")
#define CHECK_ERROR(Expected, expression, ...) \
  ndx::test::check_error<Expected>([&] { (void)(expression); }, {__VA_ARGS__}, __LINE__)
