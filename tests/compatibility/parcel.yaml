module: parcel
library: ${PARCEL_LIBRARY}
components:
  desk:
    references: {scale: scale, van: van}
  scale:
    properties: {grams: 2000}
  van:
    key: town
    instance: {starts: [Load]}
exports:
  counter: {target: desk}
