from pydantic import BaseModel, Field


class Score(BaseModel):
    reason: str = Field(description="One sentence.")
    score: int = Field(ge=0, le=100)
