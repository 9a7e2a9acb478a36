// The primitives with which a dialect reads and writes its attributes and types in bytecode.
#include "Bridge.h"

namespace hlo {
extern "C" {
MLIRContext *hloReaderContext(DialectBytecodeReader *r) { return r->getContext(); }
void hloReaderError(DialectBytecodeReader *r, Text message) { r->emitError(message.get()); }
bool hloReadUnsigned(DialectBytecodeReader *r, uint64_t *value) { return succeeded(r->readVarInt(*value)); }
bool hloReadSigned(DialectBytecodeReader *r, int64_t *value) { return succeeded(r->readSignedVarInt(*value)); }
bool hloReadBool(DialectBytecodeReader *r, bool *value) { return succeeded(r->readBool(*value)); }
bool hloReadBits(DialectBytecodeReader *r, uint32_t width, uint64_t *value) {
  FailureOr<APInt> bits = r->readAPIntWithKnownWidth(width);
  if (succeeded(bits))
    *value = bits->zextOrTrunc(64).getZExtValue();
  return succeeded(bits);
}
bool hloReadBytes(DialectBytecodeReader *r, bool blob, Text *bytes) {
  StringRef string;
  ArrayRef<char> data;
  if (failed(blob ? r->readBlob(data) : r->readString(string)))
    return false;
  *bytes = blob ? Text{data.data(), data.size()} : text(string);
  return true;
}
bool hloReadAttribute(DialectBytecodeReader *r, bool optional, Attribute *attribute) {
  return succeeded(optional ? r->readOptionalAttribute(*attribute) : r->readAttribute(*attribute));
}
bool hloReadType(DialectBytecodeReader *r, Type *type) { return succeeded(r->readType(*type)); }

void hloWriteUnsigned(DialectBytecodeWriter *w, uint64_t value) { w->writeVarInt(value); }
void hloWriteSigned(DialectBytecodeWriter *w, int64_t value) { w->writeSignedVarInt(value); }
void hloWriteBool(DialectBytecodeWriter *w, bool value) { w->writeOwnedBool(value); }
void hloWriteBits(DialectBytecodeWriter *w, uint32_t width, uint64_t value) {
  w->writeAPIntWithKnownWidth(APInt(64, value).zextOrTrunc(width));
}
void hloWriteBytes(DialectBytecodeWriter *w, bool blob, Text bytes) {
  blob ? w->writeOwnedBlob({bytes.data, bytes.size}) : w->writeOwnedString(bytes.get());
}
void hloWriteAttribute(DialectBytecodeWriter *w, bool optional, Attribute attribute) {
  optional ? w->writeOptionalAttribute(attribute) : w->writeAttribute(attribute);
}
void hloWriteType(DialectBytecodeWriter *w, Type type) { w->writeType(type); }
}
} // namespace hlo
