//! The declarations, for readers of formats that name ops and attributes in text.

use hlo_bridge::Attr;

use crate::definition::Typing;
use crate::{AttrKind, Flavor, Kind, ReplicaGroups, ToAttr};

impl Kind {
    /// The dialect and kind of the op with this full name.
    pub fn named(name: &str) -> Option<(Flavor, Self)> {
        let (dialect, mnemonic) = name.split_once('.')?;
        let flavor = Flavor::named(dialect)?;
        let is_named = |kind: &Self| kind.mnemonic() == mnemonic || kind.definition().formerly == Some(mnemonic);
        Some((flavor, Self::all().filter(is_named).find(|kind| kind.exists_in(flavor))?))
    }

    /// What the attribute of this name holds, if the op declares it.
    pub fn attribute_kind(self, name: &str) -> Option<&'static AttrKind> {
        Some(&self.definition().attributes[self.definition().find(name)?].kind)
    }

    /// Whether the result types follow from the operands, attributes and regions.
    pub fn has_inferred_results(self) -> bool {
        matches!(self.definition().typing, Typing::Inferred | Typing::ShapeInferred)
    }

    /// Whether every such op has a region.
    pub fn needs_regions(self) -> bool {
        self == Self::Case || self.definition().regions.iter().any(|region| !region.variadic)
    }
}

impl AttrKind {
    /// The attribute of this kind that plain data stands for: numbers, booleans, strings, and lists and dictionaries of
    /// them. Nothing if the data does not fit.
    pub fn coerce<'c>(&self, plain: Attr<'c>, flavor: Flavor) -> Option<Attr<'c>> {
        fn list<'c, T>(plain: Attr<'c>, item: impl Fn(Attr<'c>) -> Option<T>) -> Option<Vec<T>> {
            plain.as_array()?.iter().copied().map(item).collect()
        }
        let context = plain.context();
        let integer = |plain: Attr| plain.as_integer().filter(|_| plain.as_bool().is_none());
        let integers = |plain| list(plain, integer);
        let number = |fits: fn(i64) -> bool| {
            Some(Attr::integer(self.number_type(context)?, integer(plain).filter(|&value| fits(value))?))
        };
        Some(match self {
            Self::I64 => number(|_| true)?,
            Self::I32 => number(|value| i32::try_from(value).is_ok())?,
            Self::U64 => number(|value| value >= 0)?,
            Self::U32 => number(|value| u32::try_from(value).is_ok())?,
            Self::F32 | Self::F64 => {
                Attr::float(self.number_type(context)?, plain.as_float().or_else(|| Some(integer(plain)? as f64))?)
            }
            Self::Unit => plain.as_bool()?.then(|| Attr::unit(context))?,
            Self::Symbol => Attr::symbol(context, plain.as_str()?.trim_start_matches('@')),
            Self::Type => Attr::of_type(hlo_bridge::Type::parse(context, plain.as_str()?)?),
            Self::Integers | Self::Layout => integers(plain)?.to_attr(self, context, flavor),
            Self::Booleans => list(plain, Attr::as_bool)?.to_attr(self, context, flavor),
            Self::Pairs => {
                list(plain, |pair| <[i64; 2]>::try_from(integers(pair)?).ok())?.to_attr(self, context, flavor)
            }
            Self::Groups => ReplicaGroups::Lists(list(plain, integers)?).to_attr(self, context, flavor),
            Self::List(item) => Attr::array(context, &list(plain, |each| item.coerce(each, flavor))?),
            Self::Enum(it) => it.write(context, flavor, it.case_named(plain.as_str()?)?),
            Self::Struct(it) => {
                let typed = |(name, value)| {
                    let field = it.fields.iter().find(|field| field.name == name)?;
                    Some((name, field.kind.coerce(value, flavor)?))
                };
                let entries: Vec<_> = plain.as_dictionary()?.into_iter().map(typed).collect::<Option<_>>()?;
                let fields = Some(Attr::dictionary(context, &entries)).filter(|&it| self.accepts(it, Flavor::Mhlo))?;
                it.assemble(context, flavor, &it.fields.iter().map(|field| fields.get(field.name)).collect::<Vec<_>>())
            }
            _ => self.accepts(plain, flavor).then_some(plain)?,
        })
    }
}
