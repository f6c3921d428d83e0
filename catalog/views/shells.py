from catalog.display import Document, Paragraph


def shell(name: str) -> Document:
    return Document("Inspector", [Paragraph("Run `evh catalog-serve` to inspect.")], menu="inspect")
