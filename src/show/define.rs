//! The macro that turns each setting's one definition into a field, a default, a rule of the schema and a `Setting`.

macro_rules! table {
    ($table:ident { $($(#[$about:meta])* $name:ident: $kind:ty = $default:expr,)* }) => {
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
        #[serde(default, deny_unknown_fields)]
        pub struct $table {
            $($(#[$about])* pub $name: $kind,)*
        }

        impl Default for $table {
            fn default() -> Self {
                Self { $($name: $default,)* }
            }
        }
    };
}

/// A field's name as a show spells it.
macro_rules! name {
    (r#box) => {
        "box"
    };
    ($name:ident) => {
        stringify!($name)
    };
}

macro_rules! setting {
    ($key:expr, $cost:ident, $kind:ty, $($path:ident).+) => {
        super::value::Setting {
            key: $key,
            cost: super::value::Cost::$cost,
            read: |settings| super::value::Held::value(&settings.$($path).+),
            write: |settings, value| super::value::Held::assign(&mut settings.$($path).+, value),
            differs: |ours, theirs| ours.$($path).+ != theirs.$($path).+,
            parse: |value| Ok(super::value::Held::value(&<$kind>::deserialize(value)?)),
        }
    };
}

/// Takes the settings that are in no table, and then each table.
macro_rules! settings {
    (
        {$(
            $(#[$top_about:meta])* $top_cost:ident $top:ident: $top_kind:ty = $top_default:expr
            $(=> [$top_least:expr, $top_greatest:expr])?;
        )*}
        $($(#[$table_about:meta])* $key:ident: $table:ident {$(
            $(#[$about:meta])* $cost:ident $name:ident: $kind:ty = $default:expr $(=> [$least:expr, $greatest:expr])?;
        )*})*
    ) => {
        super::define::table!(Settings {
            $(
                $(#[$top_about])* $(#[schemars(range(min = $top_least, max = $top_greatest))])?
                $top: $top_kind = $top_default,
            )*
            $($(#[$table_about])* $key: $table = $table::default(),)*
        });

        $(super::define::table!($table {
            $($(#[$about])* $(#[schemars(range(min = $least, max = $greatest))])? $name: $kind = $default,)*
        });)*

        /// Every setting, in the order of the reference page.
        pub static SETTINGS: &[super::value::Setting] = &[
            $(super::define::setting!(stringify!($top), $top_cost, $top_kind, $top),)*
            $($(super::define::setting!(concat!(stringify!($key), ".", super::define::name!($name)), $cost, $kind, $key.$name),)*)*
        ];
    };
}

pub(super) use {name, setting, settings, table};
