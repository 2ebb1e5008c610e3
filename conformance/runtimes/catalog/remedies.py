"""What ends a finding: a runner's option, another version, a change to the schema, or fresh code."""

from conformance.model import causes
from conformance.model.programs import READ
from conformance.model.report import Finding
from conformance.runtimes.catalog.manifest import Loss, Manifest

REGENERATE = "Generate the code again from this schema."


def upgrade_for(loss: Loss, manifest: Manifest) -> str:
    """Names the version from which on the runtime no longer does this, if one is known."""
    listed = manifest.listed_versions
    having = [place for place, each in enumerate(listed) if loss in manifest.versions[each].losses]
    later = listed[having[-1] + 1 :] if having else []
    version = loss.before or next(iter(later), "")
    return f"Upgrade to {version} or later." if version else ""


def shows_stale_code(finding: Finding) -> bool:
    """Whether the code was generated from another schema, unless the runtime itself is at fault."""
    if finding.cause == causes.DEFAULT_CHANGED:  # Two versions of a schema can also differ in that.
        return finding.check == READ.name
    shared = (causes.FIELD_MISSING, causes.ENUM_NAME, causes.MISSING_TYPE)
    return finding.cause in (*shared, "descriptor", "other-identifier")
