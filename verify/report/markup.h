// Builds XML, HTML and SVG as a tree, so that users' text can only ever be text.
#pragma once

#include <fmt/core.h>

#include <pugixml.hpp>
#include <string>
#include <string_view>

namespace ibverify {

// A handle to an element of a pugi::xml_document. All text passes through Printable().
class Element {
 public:
  explicit Element(pugi::xml_node node) : node_(node) {}

  // Appends a child and returns it.
  Element Add(const char* tag, std::string_view css_class = {}, std::string_view text = {}) const;

  // These return the element itself.
  Element Text(std::string_view text) const;
  Element Line(std::string_view text) const;  // The text and a line break.
  Element Set(const char* attribute, std::string_view value) const;
  Element Set(const char* attribute, double value) const;  // To one decimal place.
  Element WithSummary(std::string_view text) const;        // For a <details>.
  Element AddRow(const char* cell_tag, std::initializer_list<std::string_view> cells) const;
  // Appends well-formed markup of our own. Never give it users' text.
  Element Trusted(std::string_view markup) const;

 private:
  mutable pugi::xml_node node_;
};

std::string Serialised(const pugi::xml_document& document, unsigned pugi_format);

}  // namespace ibverify
