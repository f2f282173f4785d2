"""One picture's view. The other pages show it in a dialog."""

from fastapi import APIRouter, Request, Response

from picmesh_gateway.catalog import services
from picmesh_gateway.describing import find_image
from picmesh_gateway.http.context import Given
from picmesh_gateway.http.copy_routes import list_copies
from picmesh_gateway.http.teaching_routes import list_corrections
from picmesh_gateway.web.labelling import label_rows
from picmesh_gateway.web.rendering import Abilities, PageRoute, render
from picmesh_gateway.web.shapes import Findings, layers, suggested_keywords

router = APIRouter(route_class=PageRoute)


@router.get("/images/{image_id}")
def picture_page(gateway: Given, request: Request, image_id: str) -> Response:
    image = find_image(gateway.library, image_id)
    with gateway.library.catalog.read() as connection:
        registry = services.load(connection)
    analysis = {service: Findings.of(facts) for service, facts in image.analysis.items()}
    rows = [
        row
        for service, corrections in list_corrections(gateway, image.id).items()
        if service in analysis
        for row in label_rows(registry[service].description, analysis[service], corrections)
    ]
    return render(
        request,
        "picture.html",
        image=image,
        can=Abilities.of(registry),
        analysis=analysis,
        filters={field.name for known in registry.values() for field in known.description.fields},
        layers=layers(analysis),
        suggested=suggested_keywords(analysis, image.keywords),
        rows=sorted(rows, key=lambda row: row.thing is not None),
        copies=list_copies(gateway, image.id),
    )
