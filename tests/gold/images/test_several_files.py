"""Slides of several files, and the refusal of what is not read."""

import numpy as np
import pytest
import tifffile
from PIL import Image
from pydicom.dataset import Dataset, FileMetaDataset
from pydicom.uid import CTImageStorage, ExplicitVRLittleEndian

from goldseed.gold import InputError
from goldseed.gold.images import files_of, find_images, open_image


def write_dicom(path, modality, series="1.2.3"):
    data = Dataset()
    data.SOPClassUID, data.SOPInstanceUID = CTImageStorage, "1.2.3.4"
    data.Modality, data.SeriesInstanceUID = modality, series
    data.file_meta = FileMetaDataset()
    data.file_meta.TransferSyntaxUID = ExplicitVRLittleEndian
    data.save_as(path, enforce_file_format=True)


@pytest.mark.parametrize("name", ["1.dcm", "IM0001"])
@pytest.mark.parametrize(("modality", "named"), [("CT", "DICOM.*radiology.*CT"), ("ANN", "DICOM annotation")])
def test_dicom_that_is_no_slide_is_refused_by_name(tmp_path, name, modality, named):
    write_dicom(tmp_path / name, modality)
    for place in (tmp_path, tmp_path / name):
        with pytest.raises(InputError, match=named):
            open_image(*find_images(place).values())


@pytest.mark.parametrize(
    ("name", "named"), [("a.nii.gz", "NIfTI"), ("a.NRRD", "NRRD"), ("a.nd2", "Nikon"), ("a.czi", "Zeiss")]
)
def test_other_formats_are_refused_by_name(tmp_path, name, named):
    (tmp_path / name).write_bytes(bytes(400))
    with pytest.raises(InputError, match=named):
        open_image(tmp_path / name)
    with pytest.raises(InputError, match=named):
        find_images(tmp_path)


def test_each_dicom_series_is_one_image_and_annotations_are_none(tmp_path):
    for name, modality, series in [("a", "SM", "1"), ("b", "SM", "2"), ("c", "SM", "1"), ("d", "ANN", "3")]:
        write_dicom(tmp_path / f"{name}.dcm", modality, series)
    assert list(find_images(tmp_path)) == ["a.dcm", "b.dcm"]
    assert [file.name for file in files_of(tmp_path / "c.dcm")] == ["c.dcm", "a.dcm"]


def test_a_hamamatsu_slide_owns_the_jpegs_that_it_names(tmp_path):
    index = "[Virtual Microscope Specimen]\nImageFile=a0.jpg\nImageFile(1,0)=a1.jpg\nMapFile=map.jpg\n"
    (tmp_path / "slide.vms").write_text(index)
    for name in ("a0.jpg", "map.jpg", "other.jpg"):
        Image.new("RGB", (8, 8)).save(tmp_path / name)
    assert list(find_images(tmp_path)) == ["other.jpg", "slide.vms"]
    with pytest.raises(InputError, match=r"lacks a1\.jpg"):
        open_image(tmp_path / "slide.vms")


def test_an_ome_tiff_with_a_file_for_each_channel(tmp_path):
    planes = "".join(
        f'<TiffData FirstC="{n}" PlaneCount="1"><UUID FileName="c{n}.ome.tif">urn:uuid:{n}</UUID></TiffData>'
        for n in range(2)
    )
    sizes = 'DimensionOrder="XYCZT" Type="uint16" SizeX="8" SizeY="6" SizeC="2" SizeZ="1" SizeT="1"'
    for n in range(2):
        notes = (
            f'<OME UUID="urn:uuid:{n}"><Image ID="Image:0"><Pixels {sizes}>{planes}</Pixels></Image></OME>'
        )
        pixels = np.full((6, 8), 100 + n, np.uint16)
        tifffile.imwrite(tmp_path / f"c{n}.ome.tif", pixels, description=notes, metadata=None)
    (path,) = find_images(tmp_path).values()
    assert open_image(path).read_level(0, 0, 0, 1, 1).tolist() == [[[100, 101]]]
    (tmp_path / "c1.ome.tif").unlink()
    with pytest.raises(InputError, match=r"lacks c1\.ome\.tif"):
        open_image(path)
