#include "verify/report/markup.h"

#include <cmath>
#include <sstream>

#include "verify/report/printable.h"

namespace ibverify {

Element Element::Add(const char* tag, std::string_view css_class, std::string_view text) const {
  const Element child(node_.append_child(tag));
  if (!css_class.empty()) child.Set("class", css_class);
  return text.empty() ? child : child.Text(text);
}

Element Element::Text(std::string_view text) const {
  node_.append_child(pugi::node_pcdata).set_value(Printable(text).c_str());
  return *this;
}

Element Element::Line(std::string_view text) const {
  node_.append_child(pugi::node_pcdata).set_value((Printable(text) + '\n').c_str());
  return *this;
}

Element Element::Set(const char* attribute, std::string_view value) const {
  node_.append_attribute(attribute).set_value(Printable(value).c_str());
  return *this;
}

Element Element::Set(const char* attribute, double value) const {
  return Set(attribute, fmt::format("{}", std::round(value * 10) / 10));
}

Element Element::WithSummary(std::string_view text) const {
  Add("summary", "", text);
  return *this;
}

Element Element::AddRow(const char* cell_tag, std::initializer_list<std::string_view> cells) const {
  const Element row = Add("tr");
  for (const std::string_view cell : cells) row.Add(cell_tag, "", cell);
  return *this;
}

Element Element::Trusted(std::string_view markup) const {
  node_.append_buffer(markup.data(), markup.size(), pugi::parse_default | pugi::parse_ws_pcdata);
  return *this;
}

std::string Serialised(const pugi::xml_document& document, unsigned pugi_format) {
  std::ostringstream text;
  document.save(text, "  ", pugi_format);
  return std::move(text).str();
}

}  // namespace ibverify
