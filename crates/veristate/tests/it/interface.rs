//! Pins the public items of the library. A release may add to the snapshot, and never takes from it.

use std::path::Path;

use syn::{Attribute, Fields, ImplItem, Item, ItemImpl, Type, Visibility, parse_quote};

#[test]
fn the_public_items_are_these() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let paths = ignore::Walk::new(&source).map(|entry| entry.unwrap().into_path());
    let is_library = |path: &Path| {
        path.extension().is_some_and(|it| it == "rs") && !path.starts_with(source.join("bin"))
    };
    let parse = |path| syn::parse_file(&std::fs::read_to_string(path).unwrap()).unwrap().items;
    let mut texts = Vec::new();
    for items in paths.filter(|path| is_library(path)).map(parse) {
        let inner: Vec<String> = items.iter().filter_map(inner_type).collect();
        let items = items.into_iter().filter_map(|item| outline(item, &inner));
        texts.extend(items.map(|item| prettyplease::unparse(&parse_quote!(#item))));
    }
    let head = |text: &str| text.lines().find(|it| !it.starts_with('#')).map(str::to_owned);
    texts.sort_by_key(|text| (head(text), text.clone()));
    insta::assert_snapshot!(texts.concat());
}

fn is_public(visibility: &Visibility) -> bool {
    matches!(visibility, Visibility::Public(_))
}

fn inner_type(item: &Item) -> Option<String> {
    match item {
        Item::Struct(it) if !is_public(&it.vis) => Some(it.ident.to_string()),
        Item::Enum(it) if !is_public(&it.vis) => Some(it.ident.to_string()),
        _ => None,
    }
}

fn keep_promises(attributes: &mut Vec<Attribute>) {
    attributes.retain(|it| it.path().is_ident("derive") || it.path().is_ident("non_exhaustive"));
}

/// What a user can rely on in `item`, if it is public. `inner` names the other types of its file.
fn outline(mut item: Item, inner: &[String]) -> Option<Item> {
    match &mut item {
        Item::Fn(it) if is_public(&it.vis) => (it.attrs, it.block.stmts) = Default::default(),
        Item::Const(it) if is_public(&it.vis) => it.attrs.clear(),
        Item::Struct(it) if is_public(&it.vis) => {
            keep_promises(&mut it.attrs);
            if let Fields::Named(fields) = &mut it.fields {
                fields.named =
                    fields.named.iter().filter(|it| is_public(&it.vis)).cloned().collect();
            }
            it.fields.iter_mut().for_each(|field| field.attrs.clear());
        }
        Item::Enum(it) if is_public(&it.vis) => {
            keep_promises(&mut it.attrs);
            it.variants.iter_mut().for_each(|variant| keep_promises(&mut variant.attrs));
        }
        Item::Impl(it) => outline_impl(it, inner)?,
        _ => return None,
    }
    Some(item)
}

fn outline_impl(block: &mut ItemImpl, inner: &[String]) -> Option<()> {
    let Type::Path(own) = &*block.self_ty else { return None };
    let is_inner = inner.iter().any(|name| own.path.segments[0].ident == name);
    block.attrs.clear();
    block.items.retain_mut(|member| match member {
        ImplItem::Fn(it) => {
            (it.attrs, it.block.stmts) = Default::default();
            is_public(&it.vis)
        }
        ImplItem::Const(it) => {
            (it.attrs, it.expr) = (Vec::new(), parse_quote!(..));
            is_public(&it.vis)
        }
        _ => false,
    });
    (!is_inner && (block.trait_.is_some() || !block.items.is_empty())).then_some(())
}
