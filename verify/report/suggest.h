// Guesses what a mistyped word was meant to be.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace ibverify {

// "; did you mean check?", with up to three of the `known` words that are nearest to `word`: a slip
// or two away, or holding it whole. Empty if none is near. O(letters of `word` x all letters).
std::string DidYouMean(std::string_view word, std::span<const std::string_view> known);

}  // namespace ibverify
