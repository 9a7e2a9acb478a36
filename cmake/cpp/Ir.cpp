// Reading, building and rewriting IR, where MLIR's C API has no call or a slow one.
#include "Bridge.h"

#include "mlir/AsmParser/AsmParser.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace hlo {
namespace {
// Ops of the project's dialects load theirs; upstream's are loaded here when first built.
OperationName nameOf(MLIRContext *context, StringRef name) {
  if (auto registered = RegisteredOperationName::lookup(name, context))
    return *registered;
  context->getOrLoadDialect(name.split('.').first);
  return OperationName(name, context);
}
} // namespace

extern "C" {
// A diagnostic's metadata is not printed, so it can carry the kind of an error to the handler.
void hloReport(Location at, uint8_t kind, Text message) {
  InFlightDiagnostic error = emitError(at, message.get());
  if (Diagnostic *diagnostic = error.getUnderlyingDiagnostic())
    diagnostic->getMetadata().emplace_back(kind);
}
int64_t hloDiagnosticKind(Diagnostic *diagnostic) {
  for (DiagnosticArgument &entry : diagnostic->getMetadata())
    if (entry.getKind() == DiagnosticArgument::DiagnosticArgumentKind::Unsigned)
      return entry.getAsUnsigned();
  return -1;
}
Slice<int64_t> hloTypeShape(Type type) {
  ArrayRef<int64_t> shape;
  if (auto tensor = dyn_cast<RankedTensorType>(type))
    shape = tensor.getShape();
  else if (auto shaped = dyn_cast<ShapedType>(type); shaped && shaped.hasRank())
    shape = shaped.getShape();
  return {shape.data(), shape.size()};
}
// Looking up an interface is slow, so the common types come first.
const void *hloTypeElement(Type type) {
  if (auto tensor = dyn_cast<RankedTensorType>(type))
    return tensor.getElementType().getAsOpaquePointer();
  auto shaped = isa<Float32Type, IntegerType>(type) ? ShapedType() : dyn_cast<ShapedType>(type);
  return (shaped ? shaped.getElementType() : type).getAsOpaquePointer();
}
Slice<Attribute> hloArrayElements(Attribute attribute) {
  auto array = dyn_cast<ArrayAttr>(attribute);
  ArrayRef<Attribute> elements = array ? array.getValue() : ArrayRef<Attribute>();
  return {elements.data(), elements.size()};
}
bool hloAttributeBytes(Attribute attribute, Text *bytes) {
  ArrayRef<char> data;
  if (auto dense = dyn_cast<DenseIntOrFPElementsAttr>(attribute)) {
    data = dense.getRawData();
  } else if (auto array = dyn_cast<DenseArrayAttr>(attribute)) {
    data = array.getRawData();
  } else if (auto resource = dyn_cast<DenseResourceElementsAttr>(attribute)) {
    if (!resource.getRawHandle().getBlob())
      return false;
    data = resource.getData();
  } else {
    return false;
  }
  *bytes = {data.data(), data.size()};
  return true;
}
const void *hloDenseArrayElementType(Attribute attribute) {
  auto array = dyn_cast<DenseArrayAttr>(attribute);
  return array ? array.getElementType().getAsOpaquePointer() : nullptr;
}
const void *hloAttributeType(Attribute attribute) {
  auto typed = dyn_cast<TypedAttr>(attribute);
  return typed ? typed.getType().getAsOpaquePointer() : nullptr;
}
bool hloIntegerValue(Attribute attribute, int64_t *value) {
  auto integer = dyn_cast<IntegerAttr>(attribute);
  if (!integer || integer.getValue().getBitWidth() > 64)
    return false;
  APInt bits = integer.getValue();
  bool isUnsigned = integer.getType().isUnsignedInteger() || bits.getBitWidth() == 1;
  *value = isUnsigned ? bits.getZExtValue() : bits.getSExtValue();
  return true;
}
bool hloScalarBits(Attribute attribute, uint64_t *value) {
  APInt bits;
  if (auto integer = dyn_cast<IntegerAttr>(attribute))
    bits = integer.getValue();
  else if (auto real = dyn_cast<FloatAttr>(attribute))
    bits = real.getValue().bitcastToAPInt();
  else
    return false;
  *value = bits.zextOrTrunc(64).getZExtValue();
  return true;
}
const void *hloScalarFromBits(Type type, uint64_t value) {
  if (!type.isIntOrIndexOrFloat())
    return nullptr;
  APInt bits = APInt(64, value).zextOrTrunc(type.isIndex() ? 64 : type.getIntOrFloatBitWidth());
  if (auto real = dyn_cast<FloatType>(type))
    return FloatAttr::get(type, APFloat(real.getFloatSemantics(), bits)).getAsOpaquePointer();
  return IntegerAttr::get(type, bits).getAsOpaquePointer();
}

const void *hloValueConstant(Value value) {
  Operation *op = value.getDefiningOp();
  SmallVector<OpFoldResult, 1> folded;
  // MLIR's own matcher takes for granted that the op is valid.
  if (!op || !op->hasTrait<OpTrait::ConstantLike>() || op->getNumOperands() || op->getNumResults() != 1 ||
      failed(op->fold({}, folded)) || folded.empty())
    return nullptr;
  return dyn_cast_if_present<Attribute>(folded.front()).getAsOpaquePointer();
}
Operation *hloValueDefiningOp(Value value) { return value.getDefiningOp(); }
Block *hloValueBlock(Value value) { return value.getParentBlock(); }
Operation *hloBlockLastOp(Block *block) { return block->empty() ? nullptr : &block->back(); }
Operation *hloRegionParent(Region *region) { return region->getParentOp(); }
Operation *hloOpNext(Operation *op) { return op->getBlock() ? op->getNextNode() : nullptr; }
Operation *hloOpPrevious(Operation *op) { return op->getBlock() ? op->getPrevNode() : nullptr; }
bool hloOpIsPure(Operation *op) { return isMemoryEffectFree(op); }
bool hloOpIsDead(Operation *op) { return isOpTriviallyDead(op); }
const void *hloOpDiscardable(Operation *op) { return op->getRawDictionaryAttrs().getAsOpaquePointer(); }
const void *hloOpAttributes(Operation *op) { return op->getAttrDictionary().getAsOpaquePointer(); }
bool hloLocationSource(Attribute location, Text *file, uint32_t *line, uint32_t *column) {
  FileLineColRange found;
  cast<LocationAttr>(location).walk([&](Location part) {
    auto place = dyn_cast<FileLineColRange>(part);
    bool isOwn = place && !place.getFilename().getValue().contains("-packages/");
    if (isOwn || !found)
      found = place;
    return isOwn ? WalkResult::interrupt() : WalkResult::advance();
  });
  if (!found)
    return false;
  *file = text(found.getFilename().getValue());
  *line = found.getStartLine();
  *column = found.getStartColumn();
  return true;
}

const void *hloLocationFirstFused(Attribute location) {
  auto fused = dyn_cast<FusedLoc>(location);
  return fused && !fused.getLocations().empty() ? fused.getLocations().front().getAsOpaquePointer() : nullptr;
}

Operation *hloBuildOp(RewriterBase *rewriter, Text name, Attribute location, Slice<Value> operands, Slice<Type> results,
                      Slice<Named> attributes, size_t regions) {
  MLIRContext *context = rewriter->getContext();
  Operation *op = Operation::create(cast<LocationAttr>(location), nameOf(context, name.get()), results.get(),
                                    operands.get(), NamedAttrList(), nullptr, {}, regions);
  for (const Named &attribute : attributes.get())
    op->setAttr(attribute.name.get(), attribute.value);
  return op;
}
void hloModify(RewriterBase *rewriter, Operation *op, bool starting) {
  starting ? rewriter->startOpModification(op) : rewriter->finalizeOpModification(op);
}
void hloDestroyOp(Operation *op) {
  op->dropAllDefinedValueUses();
  op->erase();
}
void hloSetInsertionPoint(RewriterBase *rewriter, Block *block, Operation *before) {
  if (before)
    block = before->getBlock();
  if (!block)
    return rewriter->clearInsertionPoint();
  rewriter->setInsertionPoint(block, before ? Block::iterator(before) : block->end());
}
Operation *hloInsertionOp(RewriterBase *rewriter) {
  Block *block = rewriter->getInsertionBlock();
  return block && rewriter->getInsertionPoint() != block->end() ? &*rewriter->getInsertionPoint() : nullptr;
}
Operation *hloCloneOp(RewriterBase *rewriter, Operation *op, Slice<Value> from, Slice<Value> to) {
  IRMapping mapping;
  mapping.map(from.get(), to.get());
  return rewriter->clone(*op, mapping);
}
void hloCloneRegion(Region *from, Region *to) {
  IRMapping mapping;
  from->cloneInto(to, mapping);
}
void hloCloneBlock(RewriterBase *rewriter, Block *block, Slice<Value> arguments, Value *yielded) {
  IRMapping mapping;
  mapping.map(block->getArguments(), arguments.get());
  // The copies may land in the same block.
  auto ops = llvm::to_vector(llvm::make_pointer_range(*block));
  for (Operation *op : llvm::drop_end(ops))
    rewriter->clone(*op, mapping);
  for (Value value : ops.back()->getOperands())
    *yielded++ = mapping.lookupOrDefault(value);
}

void hloPrintOp(Operation *op, bool generic, bool locations, Sink sink) {
  SinkStream stream(sink);
  op->print(stream, OpPrintingFlags().printGenericOpForm(generic).enableDebugInfo(locations));
}
}
} // namespace hlo
