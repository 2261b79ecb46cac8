#include "verify/report/junit.h"

#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <algorithm>
#include <ctime>
#include <set>

#include "src/fabric/input_error.h"
#include "verify/report/fold.h"
#include "verify/report/json.h"
#include "verify/report/markup.h"

namespace ibverify {
namespace {

using Properties = std::map<std::string, std::string>;

void AddProperty(Element properties, std::string_view name, std::string_view value) {
  properties.Add("property").Set("name", name).Set("value", value);
}

void AddCase(Element suite, const Entry& entry, const TerminalStyle& style) {
  const std::string origin = entry.origin.empty() ? "" : " from " + entry.origin;
  const Element test = suite.Add("testcase")
                           .Set("name", Label(entry) + origin)
                           .Set("classname", fmt::format("ibverify.{}", AreaOf(entry.id)));
  const Element properties = test.Add("properties");
  AddProperty(properties, "requirements", entry.id);
  if (!entry.rig.empty()) AddProperty(properties, "rig", entry.rig);
  if (entry.status == Status::kWarn) {
    // JUnit has no warnings, and `report` must not take this for a pass.
    AddProperty(properties, std::string(kResultProperty) + entry.id,
                RenderEntryJson(entry, style.max_witnesses));
  }
  if (entry.status == Status::kSkipped) {
    test.Add("skipped").Set("message", entry.reason);
    return;
  }
  const Element body =
      entry.status == Status::kFail
          ? test.Add("failure").Set("message", Headline(entry)).Set("type", entry.id)
          : test.Add("system-out");
  body.Line((entry.status == Status::kWarn ? "warning: " : "") + Headline(entry));
  for (const std::string& line : Details(entry, style)) body.Line(line);
  for (const Metric& metric : entry.metrics)
    body.Line(fmt::format("{} = {}", metric.name, metric.value));
  if (entry.status != Status::kPass)
    body.Line(fmt::format("see {} in {}", entry.id, kRequirementsPage));
}

Element WithCounts(Element element, const Report& report) {
  const auto count = [&](Status status) {
    return std::to_string(std::ranges::count(report.entries, status, &Entry::status));
  };
  return element.Set("tests", std::to_string(report.entries.size()))
      .Set("failures", count(Status::kFail))
      .Set("errors", "0")
      .Set("skipped", count(Status::kSkipped));
}

// Those of a test or a suite, which outrank the `inherited` ones.
Properties PropertiesOf(pugi::xml_node node, Properties inherited) {
  // GoogleTest writes those of a suite as attributes.
  for (const char* name : {"rig", "requirements", "seed"}) {
    if (node.attribute(name)) inherited[name] = node.attribute(name).value();
  }
  for (const pugi::xml_node property : node.child("properties").children("property")) {
    inherited[property.attribute("name").value()] = property.attribute("value").value();
  }
  return inherited;
}

void ReadOutcome(pugi::xml_node test, TestCase& test_case) {
  pugi::xml_node cause = test.child("failure") ? test.child("failure") : test.child("error");
  if (cause) {
    test_case.status = Status::kFail;
  } else if ((cause = test.child("skipped")) ||
             std::string_view(test.attribute("status").value()) == "notrun" ||
             std::string_view(test.attribute("result").value()) == "skipped") {
    test_case.status = Status::kSkipped;
  }
  test_case.message = cause.attribute("message").as_string(cause.text().get());
}

// Moves the results that a test published out of its properties.
void TakeResults(const std::string& file, Properties& properties, TestCase& test_case) {
  auto property = properties.lower_bound(std::string(kResultProperty));
  while (property != properties.end() && property->first.starts_with(kResultProperty)) {
    const Entry& result = test_case.results.emplace_back(ParseEntryJson(file, property->second));
    std::erase(test_case.requirements, result.id);
    property = properties.erase(property);
  }
}

TestCase ReadCase(const std::string& file, pugi::xml_node test, Properties& properties) {
  const std::string name = test.attribute("name").value();
  const std::string suite =
      test.attribute("classname").as_string(test.parent().attribute("name").value());
  TestCase test_case{.name = suite == name ? name : suite + "." + name};
  ReadOutcome(test, test_case);
  for (const std::string_view rig : kRigs) {
    if (name.ends_with(fmt::format("/{}", rig))) properties.emplace("rig", rig);
  }
  test_case.rig = properties["rig"];
  test_case.requirements =
      absl::StrSplit(properties["requirements"], absl::ByAnyChar(" ,"), absl::SkipEmpty());
  TakeResults(file, properties, test_case);
  const bool is_explained =
      test_case.status == Status::kFail
          ? std::ranges::count(test_case.results, Status::kFail, &Entry::status) > 0
          : !test_case.results.empty();
  if (test_case.requirements.empty() && !is_explained) {
    test_case.requirements = {fmt::format("{}.{}", kTestArea, suite)};
  }
  properties.erase("rig");
  properties.erase("requirements");
  return test_case;
}

// A suite whose set-up fails has an error of its own, or only counts one.
void AddSuiteFailures(pugi::xml_node suite, const Properties& common, TestLog& log) {
  const pugi::xml_node cause = suite.child("error") ? suite.child("error") : suite.child("failure");
  const bool counts_one =
      suite.attribute("errors").as_ullong() > 0 || suite.attribute("failures").as_ullong() > 0;
  const auto explains = [](pugi::xml_node inner) {
    const std::string_view name = inner.name();
    return name == "error" || name == "failure" || inner.attribute("errors").as_ullong() > 0 ||
           inner.attribute("failures").as_ullong() > 0;
  };
  if (!cause && (!counts_one || suite.find_node(explains))) return;
  log.cases.push_back(FailedSuite(
      suite.attribute("name").as_string("unnamed"),
      cause ? cause.attribute("message").as_string(cause.text().get())
            : "the log counts an error or a failure that none of its test cases shows"));
  log.cases.back().rig = PropertiesOf(suite, common)["rig"];
}

std::optional<int64_t> StartOf(const pugi::xml_document& document) {
  // It is in an unknown time zone, which matters little to an age of a day or more.
  std::tm time{};
  const char* text = document.select_node("//@timestamp").attribute().value();
  if (strptime(text, "%FT%T", &time) == nullptr || time.tm_year <= 70) return std::nullopt;
  return timegm(&time);
}

std::vector<std::string> LinesOf(const std::string& message) {
  return absl::StrSplit(message, '\n', absl::SkipWhitespace());
}

Entry EntryOf(std::span<const TestCase* const> cases) {
  std::vector<Witness> failures;
  uint64_t skipped = 0;
  std::string reason = "its tests did not run";
  for (const TestCase* test : cases) {
    if (test->status == Status::kFail) {
      failures.push_back(
          {.text = test->name + " fails", .key = test->name, .steps = LinesOf(test->message)});
    } else if (test->status == Status::kSkipped) {
      ++skipped;
      // GoogleTest puts the file and line first.
      if (const auto lines = LinesOf(test->message); !lines.empty()) reason = lines.back();
    }
  }
  if (skipped == cases.size()) return {Skipped(reason)};
  Entry entry{Judged(std::move(failures))};
  const uint64_t run = cases.size() - skipped;
  entry.summary = entry.violations > 0 ? fmt::format("{} of {} failed", Grouped(entry.violations),
                                                     Count(run, "test"))
                                       : Count(run, "test") + " passed";
  if (skipped > 0) entry.summary += fmt::format("; {} skipped ({})", Grouped(skipped), reason);
  entry.metrics = {{"tests_run", static_cast<double>(run), Better::kHigher}};
  return entry;
}

}  // namespace

std::string RenderJunit(const Report& report, const TerminalStyle& style) {
  pugi::xml_document document;
  const std::string name = "ibverify " + report.provenance.command;
  const Element suites = WithCounts(Element(document).Add("testsuites").Set("name", name), report);
  const Element suite = WithCounts(suites.Add("testsuite").Set("name", name), report);
  const Element properties = suite.Add("properties");
  AddProperty(properties, "ibverify", report.provenance.version);
  AddProperty(properties, "verdict", VerdictText(report));
  for (const auto& [label, value] : report.provenance.labels) AddProperty(properties, label, value);
  for (const Entry& entry : report.entries) AddCase(suite, entry, style);
  return Serialised(document, pugi::format_indent);
}

TestCase FailedSuite(const std::string& suite, std::string message) {
  return {.name = suite,
          .status = Status::kFail,
          .message = std::move(message),
          .requirements = {fmt::format("{}.{}", kTestArea, suite)}};
}

bool IsXml(std::string_view text) {
  return pugi::xml_document().load_buffer(text.data(), text.size());
}

TestLog ParseJunit(const std::string& file, std::string_view text) {
  pugi::xml_document document;
  const pugi::xml_parse_result parsed = document.load_buffer(text.data(), text.size());
  if (!parsed) {
    throw InputError(file, 1 + std::ranges::count(text.substr(0, parsed.offset), '\n'),
                     fmt::format("not a whole test log: {}", parsed.description()));
  }
  TestLog log{.provenance = {.name = file, .command = "test"}};
  std::map<std::string, std::set<std::string>> labels;
  std::set<std::string> rigs;
  const Properties common = PropertiesOf(document.document_element(), {});
  std::map<pugi::xml_node, Properties> suites;
  for (const pugi::xpath_node found : document.select_nodes("//testcase")) {
    const pugi::xml_node suite = found.node().parent();
    if (!suites.contains(suite)) suites[suite] = PropertiesOf(suite, common);
    Properties properties = PropertiesOf(found.node(), suites[suite]);
    const TestCase& test = log.cases.emplace_back(ReadCase(file, found.node(), properties));
    if (!test.rig.empty()) rigs.insert(test.rig);
    for (const auto& [name, value] : properties) labels[name].insert(value);
  }
  for (const pugi::xpath_node found : document.select_nodes("//testsuite | //testsuites")) {
    AddSuiteFailures(found.node(), common, log);
  }
  log.started = StartOf(document);
  for (const auto& [name, values] : labels) {
    log.provenance.labels[name] = fmt::format("{}", fmt::join(values, ", "));
  }
  log.provenance.rig = fmt::format("{}", fmt::join(rigs, ", "));
  return log;
}

std::vector<Entry> EntriesOf(std::span<const TestLog> logs) {
  using IdAndRig = std::pair<std::string, std::string>;
  std::map<IdAndRig, std::vector<const TestCase*>> groups;
  std::map<IdAndRig, Entry> totals;
  for (const TestLog& log : logs) {
    for (const TestCase& test : log.cases) {
      for (const std::string& id : test.requirements) groups[{id, test.rig}].push_back(&test);
      for (const Entry& result : test.results) Fold(result, totals[{result.id, test.rig}]);
    }
  }
  for (const auto& [key, cases] : groups) Fold(EntryOf(cases), totals[key]);
  std::vector<Entry> entries;
  for (auto& [key, total] : totals) {
    Entry& entry = entries.emplace_back(std::move(total));
    std::tie(entry.id, entry.rig) = key;
    entry.origin = "test logs";
  }
  return entries;
}

}  // namespace ibverify
