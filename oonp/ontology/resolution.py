"""Resolves the parsed file to an `Ontology`, checking each name and each combination of settings."""

from collections.abc import Collection, Iterator
from typing import Any

from oonp.errors import suggest_name
from oonp.ontology.model import Field, FieldKind, Lexicon, Matching, ObjectClass, Ontology, Rule, Triple
from oonp.ontology.schema import LexiconSpec, LinkSpec, OntologySpec, PropertySpec
from oonp.ontology.yaml_tree import KeyPath, OntologyError

SPAN_TYPES = ("text", "integer", "number", "money", "date")
CATEGORY_TYPES = ("category", "boolean")
_COMPARABLE_TYPES = {"person_name": ("text",), "identifier": ("text",), "age": ("integer", "number")}


def resolve_ontology(spec: OntologySpec, source: str) -> Ontology:
    """Return the `Ontology` for `spec`, which was parsed from the YAML text `source`, or raise `OntologyError`."""
    lineages = {name: _get_lineage(spec, name) for name in spec.classes}
    concrete = {name: lineage for name, lineage in lineages.items() if not spec.classes[name].abstract}
    if not concrete:
        raise OntologyError(("classes",), "every class is abstract; remove 'abstract' from one")
    members = {name: tuple(other for other in concrete if name in concrete[other]) for name in spec.classes}
    declared = {name: list(_iter_declared_fields(spec, lineage, members)) for name, lineage in lineages.items()}
    classes = {name: _flatten_class(spec, lineage, declared) for name, lineage in concrete.items()}
    for cls in classes.values():
        _check_class(spec, cls, classes)
    rules = tuple(
        _parse_rule(("rules", index), rule.conditions, rule.conclusion, classes)
        for index, rule in enumerate(spec.rules)
    )
    lexicons = tuple(_iter_lexicons(spec, members))
    return Ontology(spec.name, spec.language, classes, lexicons, rules, source, spec.description)


def _require_known(key_path: KeyPath, noun: str, name: str, known: Collection[str]) -> None:
    if name not in known:
        raise OntologyError(key_path, f"unknown {noun} {name!r}; {suggest_name(name, known)}")


def _get_lineage(spec: OntologySpec, name: str) -> tuple[str, ...]:
    """Return the class `name` and then its ancestors, nearest first."""
    lineage = [name]
    while (parent := spec.classes[lineage[-1]].extends) is not None:
        key_path = ("classes", lineage[-1], "extends")
        _require_known(key_path, "class", parent, spec.classes)
        if parent in lineage:
            raise OntologyError(key_path, f"{parent} inherits from itself; remove one 'extends'")
        lineage.append(parent)
    return tuple(lineage)


def _get_inherited(spec: OntologySpec, lineage: tuple[str, ...], key: str) -> Any:
    """Return the value of `key` in the first class of `lineage` that sets it, or None."""
    return next((value for name in lineage if (value := getattr(spec.classes[name], key)) is not None), None)


def _get_field_key_path(spec: OntologySpec, owner: str, name: str) -> KeyPath:
    return ("classes", owner, "links" if name in spec.classes[owner].links else "properties", name)


def _iter_declared_fields(
    spec: OntologySpec, lineage: tuple[str, ...], members: dict[str, tuple[str, ...]]
) -> Iterator[Field]:
    owner = lineage[0]
    cls = spec.classes[owner]
    inherited = _get_inherited(spec, lineage, "operations") or []
    declarations: list[tuple[str, PropertySpec | LinkSpec]] = [*cls.properties.items(), *cls.links.items()]
    for name, declaration in declarations:
        key_path = _get_field_key_path(spec, owner, name)
        if isinstance(declaration, LinkSpec):
            kind: FieldKind = "link"
            type_name, target_names = "link", declaration.to
        else:
            kind = _resolve_property_kind(key_path, declaration, spec.classes)
            type_name, target_names = declaration.type, [declaration.type] if kind == "link" else []
        for target in target_names:
            _require_known((*key_path, "to"), "class", target, members)
            if not members[target]:
                raise OntologyError(key_path, f"{target} is abstract and no class extends it; add one")
        operations = frozenset(inherited if declaration.operations is None else declaration.operations)
        if "write_once" in operations and not operations.isdisjoint({"overwrite", "remove"}):
            raise OntologyError(key_path, "'write_once' contradicts 'overwrite' and 'remove'; keep one")
        is_property = isinstance(declaration, PropertySpec)
        yield Field(
            owner=owner,
            name=name,
            kind=kind,
            type=type_name,
            cardinality=declaration.cardinality,
            operations=operations,
            when={key: _parse_condition_values(spec, lineage, key, values) for key, values in declaration.when.items()},
            description=declaration.description,
            values=_get_values(declaration),
            value_descriptions=_get_value_descriptions(declaration),
            targets=tuple(dict.fromkeys(member for target in target_names for member in members[target])),
            symmetric=isinstance(declaration, LinkSpec) and declaration.symmetric,
            evidence=isinstance(declaration, LinkSpec) and declaration.evidence,
            nested=is_property and kind == "link",
            derived=isinstance(declaration, PropertySpec) and declaration.derive is not None,
            inferred=declaration.inferred,
        )


def _get_values(declaration: PropertySpec | LinkSpec) -> tuple[str | bool, ...]:
    if isinstance(declaration, LinkSpec):
        return ()
    return (False, True) if declaration.type == "boolean" else tuple(declaration.values)


def _get_value_descriptions(declaration: PropertySpec | LinkSpec) -> dict[str, str]:
    if isinstance(declaration, LinkSpec):
        return {}
    return {value: description for value, description in declaration.values.items() if description}


def _parse_boolean(word: str) -> str | bool:
    return {"true": True, "false": False}.get(word.lower(), word)


def _parse_condition_values(
    spec: OntologySpec, lineage: tuple[str, ...], name: str, words: list[str]
) -> tuple[str | bool, ...]:
    """Return the values of the property `name` that `words`, from a `when`, stand for."""
    declarations = (spec.classes[owner].properties.get(name) for owner in lineage)
    is_boolean = any(declaration is not None and declaration.type == "boolean" for declaration in declarations)
    return tuple(_parse_boolean(word) if is_boolean else word for word in words)


def _resolve_property_kind(key_path: KeyPath, declaration: PropertySpec, classes: Collection[str]) -> FieldKind:
    _require_known((*key_path, "type"), "type", declaration.type, [*SPAN_TYPES, *CATEGORY_TYPES, *classes])
    is_span = declaration.type in SPAN_TYPES
    if declaration.type == "category" and not declaration.values:
        raise OntologyError(key_path, "a category needs its 'values'; list them")
    if declaration.type != "category" and declaration.values:
        raise OntologyError(key_path, "only a category has 'values'; set 'type: category' or remove them")
    if declaration.derive and (not is_span or declaration.cardinality == "many" or declaration.when):
        raise OntologyError(key_path, "'derive' needs a single value copied from the text, without 'when'")
    if (declaration.words or declaration.patterns) and (not is_span or declaration.derive):
        raise OntologyError(key_path, "this property is not read from a span; use 'cues' or 'features'")
    if is_span:
        return "span"
    return "category" if declaration.type in CATEGORY_TYPES else "link"


def _flatten_class(spec: OntologySpec, lineage: tuple[str, ...], declared: dict[str, list[Field]]) -> ObjectClass:
    fields: dict[str, Field] = {}
    for owner in reversed(lineage):
        for field in declared[owner]:
            if earlier := fields.get(field.name):
                message = f"{earlier.owner} already has a field {field.name!r}; rename or remove one"
                raise OntologyError(_get_field_key_path(spec, owner, field.name), message)
            fields[field.name] = field
    class_specs = [spec.classes[name] for name in lineage]
    matching = _get_inherited(spec, lineage, "matching")
    return ObjectClass(
        name=lineage[0],
        ancestors=lineage[1:],
        implicit=bool(_get_inherited(spec, lineage, "implicit")),
        fields=fields,
        exclusive=tuple(frozenset(group) for class_spec in class_specs for group in class_spec.exclusive),
        identity=tuple(_get_inherited(spec, lineage, "identity") or ()),
        must_be_linked=bool(_get_inherited(spec, lineage, "must_be_linked")),
        description=class_specs[0].description,
        matching=Matching(matching.keys, matching.checks) if matching else None,
    )


def _check_class(spec: OntologySpec, cls: ObjectClass, classes: dict[str, ObjectClass]) -> None:
    key_path = ("classes", cls.name)
    lineage = [spec.classes[name] for name in (cls.name, *cls.ancestors)]
    if cls.implicit and any(class_spec.words or class_spec.patterns for class_spec in lineage):
        raise OntologyError(key_path, "an implicit class has no mentions to match; move its words to 'features'")
    for group in cls.exclusive:
        for name in sorted(group):
            _require_known((*key_path, "exclusive"), "link", name, cls.links)
    single_valued = [name for name, field in cls.properties.items() if not field.many]
    for name in cls.identity:
        _require_known((*key_path, "identity"), "single-valued property", name, single_valued)
    if cls.matching:
        _check_matching((*key_path, "matching"), cls.matching, {name: cls.fields[name] for name in single_valued})
    incoming = (link for other in classes.values() for link in other.links.values())
    if cls.must_be_linked and not cls.links and not any(cls.name in link.targets for link in incoming):
        raise OntologyError((*key_path, "must_be_linked"), f"no link can reach {cls.name}; declare one")
    for field in cls.fields.values():
        _check_field(spec, field, cls, classes)


def _check_matching(key_path: KeyPath, matching: Matching, properties: dict[str, Field]) -> None:
    for section, comparisons in (("keys", matching.keys), ("checks", matching.checks)):
        for name, comparison in comparisons.items():
            _require_known((*key_path, section, name), "single-valued property", name, properties)
            types = _COMPARABLE_TYPES.get(comparison)
            if types and properties[name].type not in types:
                raise OntologyError((*key_path, section, name), f"'{comparison}' needs the type {' or '.join(types)}")
    if repeated := sorted(matching.keys.keys() & matching.checks.keys()):
        raise OntologyError((*key_path, "checks", repeated[0]), "this property is also under 'keys'; remove one")


def _check_field(spec: OntologySpec, field: Field, cls: ObjectClass, classes: dict[str, ObjectClass]) -> None:
    key_path = _get_field_key_path(spec, field.owner, field.name)
    if field.derived and cls.implicit:
        raise OntologyError(key_path, f"{cls.name} is implicit, so it has no first mention; remove 'derive'")
    if field.symmetric and any(classes[name].links.get(field.name) is not field for name in field.targets):
        raise OntologyError(key_path, f"a symmetric link joins objects that both have it; use 'to: {field.owner}'")
    if field.inferred and not any(rule.conclusion.split()[1:2] == [field.name] for rule in spec.rules):
        raise OntologyError(key_path, "no rule concludes this field; add one or remove 'inferred'")
    if field.evidence and (cls.implicit or any(classes[name].implicit for name in field.targets)):
        raise OntologyError(key_path, "'evidence' needs a link with mentions at both ends; remove it")
    if field.nested and field.is_mutable:
        raise OntologyError(key_path, "a nested object keeps its owner; set 'operations: write_once'")
    condition_names = [name for name, other in cls.fields.items() if other.kind == "category" and not other.when]
    for name, values in field.when.items():
        _require_known((*key_path, "when"), "unconditional category", name, condition_names)
        for value in values:
            _require_known((*key_path, "when"), "value", str(value), [*map(str, cls.fields[name].values)])


def _iter_lexicons(spec: OntologySpec, members: dict[str, tuple[str, ...]]) -> Iterator[Lexicon]:
    sources: list[tuple[str, LexiconSpec, tuple[str, ...]]] = []
    for owner, cls in spec.classes.items():
        sources.append((owner, cls, members[owner]))
        for name, declaration in cls.properties.items():
            if members[owner]:
                sources.append((f"{owner}.{name}", declaration, (f"{owner}.{name}",)))
            for value, words in declaration.cues.items():
                known = [*map(str, _get_values(declaration))]
                canonical_value = value if value in known else str(_parse_boolean(value))
                _require_known(("classes", owner, "properties", name, "cues"), "value", canonical_value, known)
                sources.append((f"{owner}.{name}={canonical_value}", LexiconSpec(words=words), ()))
        sources += [(f"{owner}.{name}", LexiconSpec(words=link.cues), ()) for name, link in cls.links.items()]
    for name, feature in spec.features.items():
        if name in spec.classes:
            raise OntologyError(("features", name), f"{name} is also a class; rename the feature")
        sources.append((name, feature, ()))
    for name, source, labels in sources:
        if source.words or source.patterns:
            yield Lexicon(name, tuple(source.words), tuple(source.patterns), labels)


def _parse_rule(key_path: KeyPath, conditions: list[str], conclusion: str, classes: dict[str, ObjectClass]) -> Rule:
    rule = Rule(
        tuple(_parse_triple((*key_path, "if"), text, classes) for text in conditions),
        _parse_triple((*key_path, "then"), conclusion, classes),
    )
    bound_terms = {term for triple in rule.conditions for term in (triple.subject, triple.value)}
    for term in (rule.conclusion.subject, rule.conclusion.value):
        if str(term).startswith("?") and term not in bound_terms:
            raise OntologyError((*key_path, "then"), f"{term} appears in no condition; use it under 'if'")
    return rule


def _parse_triple(key_path: KeyPath, text: str, classes: dict[str, ObjectClass]) -> Triple:
    parts = text.split(maxsplit=2)
    if len(parts) != 3 or not parts[0].startswith("?"):
        raise OntologyError(key_path, f"cannot parse {text!r}; write '?x link ?y' or '?x category value'")
    triple = Triple(*parts)
    kind = "link" if triple.is_link else "category"
    fields = [field for cls in classes.values() for field in cls.fields.values() if field.kind == kind]
    _require_known(key_path, kind, triple.field, dict.fromkeys(field.name for field in fields))
    if triple.is_link:
        return triple
    values = {str(value): value for field in fields if field.name == triple.field for value in field.values}
    word = parts[2] if parts[2] in values else str(_parse_boolean(parts[2]))
    _require_known(key_path, "value", word, values)
    return triple._replace(value=values[word])
