// The primitives of MLIR's parser and printer. A parse function returns false after it has reported an error.
#include "Bridge.h"

namespace hlo {
namespace {
struct Operand {
  const char *position;
  Text name;
  uint32_t number;
  OpAsmParser::UnresolvedOperand get() const { return {SMLoc::getFromPointer(position), name.get(), number}; }
};
Operand operandOf(const OpAsmParser::UnresolvedOperand &parsed) {
  return {parsed.location.getPointer(), text(parsed.name), parsed.number};
}

struct Argument {
  Operand name;
  Type type;
  Attribute location;
};

enum Outcome : int { Absent, Parsed, Failed };
Outcome outcome(OptionalParseResult result) { return !result.has_value() ? Absent : failed(*result) ? Failed : Parsed; }

OpAsmParser &ops(Parser *p) { return static_cast<OpAsmParser &>(p->parser); }
OpAsmPrinter &ops(AsmPrinter *p) { return static_cast<OpAsmPrinter &>(*p); }

ParseResult parsePunctuation(AsmParser &p, StringRef token) {
  if (token == "->")
    return p.parseOptionalArrow();
  if (token == "...")
    return p.parseOptionalEllipsis();
  switch (token.front()) {
  case '(': return p.parseOptionalLParen();
  case ')': return p.parseOptionalRParen();
  case '[': return p.parseOptionalLSquare();
  case ']': return p.parseOptionalRSquare();
  case '{': return p.parseOptionalLBrace();
  case '}': return p.parseOptionalRBrace();
  case '<': return p.parseOptionalLess();
  case '>': return p.parseOptionalGreater();
  case ',': return p.parseOptionalComma();
  case ':': return p.parseOptionalColon();
  case '=': return p.parseOptionalEqual();
  case '?': return p.parseOptionalQuestion();
  case '*': return p.parseOptionalStar();
  case '+': return p.parseOptionalPlus();
  case '-': return p.parseOptionalMinus();
  case '/': return p.parseOptionalSlash();
  case '|': return p.parseOptionalVerticalBar();
  default: return p.parseOptionalKeyword(token);
  }
}
} // namespace

extern "C" {
MLIRContext *hloParserContext(Parser *p) { return p->parser.getContext(); }
const char *hloParserPosition(Parser *p) { return p->parser.getCurrentLocation().getPointer(); }
const char *hloParserNamePosition(Parser *p) { return p->parser.getNameLoc().getPointer(); }
const void *hloParserLocation(Parser *p, const char *position) {
  return p->parser.getEncodedSourceLoc(SMLoc::getFromPointer(position)).getAsOpaquePointer();
}
void hloParserError(Parser *p, const char *position, Text message) {
  p->parser.emitError(SMLoc::getFromPointer(position), message.get());
}
bool hloParseToken(Parser *p, Text token) { return succeeded(parsePunctuation(p->parser, token.get())); }
Text hloParseKeyword(Parser *p) {
  StringRef keyword;
  return succeeded(p->parser.parseOptionalKeyword(&keyword)) ? text(keyword) : Text{"", 0};
}
const void *hloParseString(Parser *p) {
  std::string string;
  if (failed(p->parser.parseOptionalString(&string)))
    return nullptr;
  return StringAttr::get(p->parser.getContext(), string).getAsOpaquePointer();
}
const void *hloParseSymbolName(Parser *p) {
  StringAttr name;
  return succeeded(p->parser.parseOptionalSymbolName(name)) ? name.getAsOpaquePointer() : nullptr;
}
Outcome hloParseInteger(Parser *p, int64_t *value) { return outcome(p->parser.parseOptionalInteger(*value)); }
bool hloParseFloat(Parser *p, double *value) { return succeeded(p->parser.parseFloat(*value)); }
const void *hloParseAttribute(Parser *p, Type type) {
  Attribute attribute;
  return succeeded(p->parser.parseAttribute(attribute, type)) ? attribute.getAsOpaquePointer() : nullptr;
}
Outcome hloParseOptionalAttribute(Parser *p, Attribute *attribute) {
  return outcome(p->parser.parseOptionalAttribute(*attribute));
}
const void *hloParseType(Parser *p) {
  Type type;
  return succeeded(p->parser.parseType(type)) ? type.getAsOpaquePointer() : nullptr;
}
bool hloParseDictionary(Parser *p, bool withKeyword, Attribute *dictionary) {
  NamedAttrList list;
  if (withKeyword ? p->parser.parseOptionalAttrDictWithKeyword(list) : p->parser.parseOptionalAttrDict(list))
    return false;
  *dictionary = list.empty() ? Attribute() : list.getDictionary(p->parser.getContext());
  return true;
}

Outcome hloParseOperand(Parser *p, Operand *operand) {
  OpAsmParser::UnresolvedOperand parsed;
  Outcome result = outcome(ops(p).parseOptionalOperand(parsed));
  *operand = operandOf(parsed);
  return result;
}
Outcome hloParseArgument(Parser *p, bool typed, Argument *argument) {
  OpAsmParser::Argument parsed;
  Outcome result = outcome(ops(p).parseOptionalArgument(parsed, typed));
  *argument = {operandOf(parsed.ssaName), parsed.type, parsed.sourceLoc ? LocationAttr(*parsed.sourceLoc) : nullptr};
  return result;
}
Region *hloParserAddRegion(Parser *p) { return p->state->addRegion(); }
bool hloParseRegion(Parser *p, Region *region, Slice<Argument> arguments, bool shadowing) {
  SmallVector<OpAsmParser::Argument> list;
  for (const Argument &argument : arguments.get()) {
    list.push_back({argument.name.get(), argument.type, nullptr, std::nullopt});
    if (argument.location)
      list.back().sourceLoc = cast<LocationAttr>(argument.location);
  }
  return succeeded(ops(p).parseRegion(*region, list, shadowing));
}
bool hloParserAddOperand(Parser *p, const Operand *operand, Type type) {
  return succeeded(ops(p).resolveOperand(operand->get(), type, p->state->operands));
}
void hloParserAddResult(Parser *p, Type type) { p->state->types.push_back(type); }
void hloParserAddAttribute(Parser *p, Text name, Attribute value) { p->state->attributes.set(name.get(), value); }
Attribute *hloParserSlots(Parser *p) { return p->state->getOrAddProperties<Slots>().data(); }

void hloPrintText(AsmPrinter *p, Text string) { p->getStream() << string.get(); }
void hloPrintString(AsmPrinter *p, Text string) { p->printString(string.get()); }
void hloPrintSymbolName(AsmPrinter *p, Text name) { p->printSymbolName(name.get()); }
void hloPrintFloat(AsmPrinter *p, double value) { p->printFloat(APFloat(value)); }
void hloPrintType(AsmPrinter *p, Type type) { p->printType(type); }
void hloPrintAttribute(AsmPrinter *p, Attribute attribute, bool withType) {
  withType ? p->printAttribute(attribute) : p->printAttributeWithoutType(attribute);
}
void hloPrintValue(AsmPrinter *p, Value value) { ops(p).printOperand(value); }
void hloPrintArgument(AsmPrinter *p, Value value, bool withType) {
  ops(p).printRegionArgument(cast<BlockArgument>(value), {}, !withType);
}
void hloPrintLocation(AsmPrinter *p, Attribute location) {
  ops(p).printOptionalLocationSpecifier(cast<LocationAttr>(location));
}
void hloPrintRegion(AsmPrinter *p, Region *region, bool arguments, bool terminators) {
  ops(p).printRegion(*region, arguments, terminators);
}
void hloPrintNewline(AsmPrinter *p) { ops(p).printNewline(); }
void hloPrintGeneric(AsmPrinter *p, Operation *op) { ops(p).printGenericOp(op, false); }
void hloPrintDictionary(AsmPrinter *p, Operation *op, bool properties, Slice<Text> elided, bool withKeyword) {
  NamedAttrList list(op->getRawDictionaryAttrs());
  if (properties)
    op->getName().populateInherentAttrs(op, list);
  SmallVector<NamedAttribute> shown;
  for (NamedAttribute entry : list)
    if (llvm::none_of(elided.get(), [&](Text name) { return entry.getName() == name.get(); }))
      shown.push_back(entry);
  llvm::sort(shown);
  withKeyword ? ops(p).printOptionalAttrDictWithKeyword(shown) : ops(p).printOptionalAttrDict(shown);
}
}
} // namespace hlo
